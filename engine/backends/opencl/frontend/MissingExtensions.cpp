#include "engine/backends/opencl/frontend/MissingExtensions.h"

#include "engine/client/compile/Declarations.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks {
namespace {

constexpr int maxBlankingRounds = 6;

/// The start of a name, and the extension or feature that brings such names.
constexpr std::pair<std::string_view, std::string_view> extensionNames[] = {
    {"half", "cl_khr_fp16"},
    {"convert_half", "cl_khr_fp16"},
    {"read_imageh", "cl_khr_fp16"},
    {"double", "cl_khr_fp64"},
    {"convert_double", "cl_khr_fp64"},
    {"sub_group_shuffle", "cl_khr_subgroup_shuffle"},
    {"sub_group_ballot", "cl_khr_subgroup_ballot"},
    {"sub_group_", "cl_khr_subgroups"},
    {"get_sub_group_", "cl_khr_subgroups"},
    {"get_num_sub_groups", "cl_khr_subgroups"},
    {"get_max_sub_group_size", "cl_khr_subgroups"},
    {"intel_sub_group_", "cl_intel_subgroups"},
    {"work_group_reduce", "__opencl_c_work_group_collective_functions"},
    {"work_group_scan", "__opencl_c_work_group_collective_functions"},
    {"work_group_broadcast", "__opencl_c_work_group_collective_functions"},
    {"amd_", "cl_amd_media_ops"},
    {"dot_acc_sat", "cl_khr_integer_dot_product"},
    {"dot_4x8packed", "cl_khr_integer_dot_product"},
    {"atom_", "cl_khr_int64_base_atomics"},
    {"read_pipe", "__opencl_c_pipes"},
    {"write_pipe", "__opencl_c_pipes"},
    {"enqueue_kernel", "__opencl_c_device_enqueue"},
    {"queue_t", "__opencl_c_device_enqueue"}};

/// What the device lacks of that which the compiler's message names; empty if nothing.
std::string extensionBehind(const std::string& message, const Device& device)
{
    const std::string unquoted = replaced(message, "'", " ");
    for (const Token& token : tokenize(unquoted)) {
        if ((token.text.starts_with("cl_") || token.text.starts_with("__opencl_c_")) &&
            contains(message, "requires") && !hasExtension(device, token.text))
            return std::string(token.text);
        const std::string_view name = token.text.substr(token.text.starts_with("_cl_") ? 4 : 0);
        for (const auto& [start, extension] : extensionNames) {
            // "half" and "double" start the names of vector types, but also ordinary names.
            const bool isType = start == "half" || start == "double";
            if (name.starts_with(start) && (!isType || builtinType(name, true)) &&
                !hasExtension(device, extension))
                return std::string(extension);
        }
    }
    return {};
}

class UnsupportedCode {
public:
    UnsupportedCode(const Program& program, const Device& device)
        : m_program(program), m_declarations(findDeclarations(program)), m_device(device)
    {
    }

    /// False if no error points at further code that needs an extension.
    bool add(const BuiltProgram& built)
    {
        const std::size_t before = m_needs.size();
        for (const Diagnostic& error : built.diagnostics) {
            const std::string need =
                error.severity == Severity::Error ? extensionBehind(error.message, m_device) : "";
            forEach([&](std::size_t file, const Declaration& declaration) {
                // A missing function is reported by the linker, with no line.
                const bool isThere =
                    error.place.line == 0
                        ? extensionBehind(std::string(textOf(file, declaration)), m_device) == need
                        : built.source.files[file] == error.place.file &&
                              declaration.firstLine <= error.place.line &&
                              error.place.line <= declaration.lastLine;
                if (!need.empty() && isThere)
                    mark(declaration, need);
            });
        }
        return m_needs.size() > before;
    }

    Program without(std::map<std::string, std::string>& unavailable) const
    {
        Program program = m_program;
        for (std::size_t file = 0; file < m_declarations.size(); ++file) {
            std::vector<TextRange> ranges;
            for (const Declaration& declaration : m_declarations[file]) {
                if (!m_needs.contains(&declaration))
                    continue;
                ranges.emplace_back(declaration.begin, declaration.end);
                if (declaration.role == Declaration::Role::Kernel)
                    unavailable[declaration.name] = m_needs.at(&declaration);
            }
            program.files[file] = toBytes(blanked(std::string(asText(program.files[file])), ranges));
        }
        return program;
    }

private:
    std::string_view textOf(std::size_t file, const Declaration& declaration) const
    {
        return asText(m_program.files[file]).substr(declaration.begin, declaration.end - declaration.begin);
    }

    void forEach(const std::function<void(std::size_t, const Declaration&)>& visit) const
    {
        for (std::size_t file = 0; file < m_declarations.size(); ++file) {
            for (const Declaration& declaration : m_declarations[file])
                visit(file, declaration);
        }
    }

    /// Whatever uses the function or the type needs the extension too.
    void mark(const Declaration& declaration, const std::string& need)
    {
        if (!m_needs.emplace(&declaration, need).second || declaration.name.empty())
            return;
        forEach([&](std::size_t file, const Declaration& user) {
            if (mentions(textOf(file, user), declaration.name))
                mark(user, need);
        });
    }

    const Program m_program;
    const FileDeclarations m_declarations;
    const Device& m_device;
    std::map<const Declaration*, std::string> m_needs;
};

} // namespace

void leaveOutUnsupportedKernels(Program& program, const Compiler& compiler, BuiltProgram& built)
{
    UnsupportedCode unsupported(program, compiler.device());
    BuiltProgram rest = built;
    for (int round = 0; round < maxBlankingRounds && !rest.succeeded && unsupported.add(rest); ++round) {
        Program reduced = unsupported.without(rest.unavailable);
        takeBuild(rest, reduced, *compiler.compile(reduced));
    }
    for (const auto& [kernel, need] : rest.unavailable)
        rest.diagnostics.push_back(
            {Severity::Warning,
             {built.source.files[0]},
             concat("the kernel '", kernel, "' needs ", need, ", which the device lacks")});
    if (rest.key != built.key) {
        program = rest.program;
        built = std::move(rest);
    }
}

} // namespace ks
