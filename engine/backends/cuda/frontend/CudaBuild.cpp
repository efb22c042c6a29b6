#include "engine/backends/cuda/frontend/CudaBuild.h"

#include "engine/backends/cuda/facts/CudaIncludes.h"
#include "engine/backends/cuda/frontend/CudaSignatures.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/BuildLog.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <future>

namespace ks {
namespace {

using Role = Declaration::Role;

constexpr int maxCompileRounds = 12;

bool looksLikeHostCode(const Program& program)
{
    const std::string text = allCode(program);
    const auto isHostOnly = [](const std::string& header) {
        return isTorchHeader(header) ||
               contains(" iostream fstream sstream vector string map memory ", ' ' + header + ' ');
    };
    return std::ranges::any_of(program.includes, isHostOnly) ||
           std::ranges::any_of(tokenize(text), [&](const Token& token) {
               const std::string_view rest = std::string_view(text).substr(token.offset, 16);
               const bool runtime =
                   token.text.starts_with("cuda") && token.text.size() > 4 && token.text[4] >= 'A' &&
                   token.text[4] <= 'Z' && !contains(token.text, "Object_t") &&
                   !token.text.starts_with("cudaBoundary") && !token.text.starts_with("cudaGrid") &&
                   !token.text.starts_with("cudaTrigger");
               return runtime || rest.starts_with("<<<") || rest.starts_with("main(") ||
                      rest.starts_with("main (") || token.text == "fprintf" || token.text == "FILE" ||
                      rest.starts_with("std::vector") || rest.starts_with("std::string") ||
                      rest.starts_with("std::cout");
           });
}

Program sourcesAlone(const Program& program)
{
    Program alone;
    for (const std::size_t file : program.sources)
        alone.files.push_back(program.files.at(file));
    return alone;
}

bool launchesFromDevice(const Program& program, const FileDeclarations& declarations)
{
    for (std::size_t file = 0; file < declarations.size(); ++file) {
        for (const Declaration& function : declarations[file]) {
            const std::string_view body =
                asText(program.files[file]).substr(function.bodyBegin, function.bodyEnd - function.bodyBegin);
            if ((function.role == Role::Kernel || function.role == Role::Device) && contains(body, "<<<") &&
                std::ranges::any_of(tokenize(body), [&](const Token& token) {
                    return body.substr(token.offset).starts_with("<<<");
                }))
                return true;
        }
    }
    return false;
}

/// What a build that succeeded has shown, so that an edit inside a kernel costs one compile and not several.
struct OutlineLesson {
    bool needsNvcc = false;
    std::set<std::pair<std::size_t, std::size_t>> setAside;
};

Memo<OutlineLesson>& outlineLessons()
{
    static Memo<OutlineLesson> memo(1024);
    return memo;
}

/// Gives nothing if that compiler is not installed, and keeps the first such reason.
std::optional<CudaBuild> ifInstalled(const std::function<CudaBuild()>& build, std::optional<Error>& absence)
{
    try {
        return build();
    } catch (const Failure& failure) {
        if (failure.error().cause != Cause::Driver)
            throw;
        absence = absence.value_or(failure.error());
        return std::nullopt;
    }
}

} // namespace

CudaBuilder::CudaBuilder(Program program, std::string chosen, bool mayUseNvcc, const Compiler& compiler)
    : m_program(std::move(program)),
      m_chosen(std::move(chosen)),
      m_mayUseNvcc(mayUseNvcc && m_chosen != "nvrtc"),
      m_compiler(compiler),
      m_declarations(findDeclarations(m_program)),
      m_hasHostCode(looksLikeHostCode(m_program))
{
    m_program.separateUnits = m_program.separateUnits || launchesFromDevice(m_program, m_declarations);
    // Macros' values are left out, so that one lesson serves a whole tuning.
    std::string macros;
    for (const std::string& option : m_program.options)
        macros += option.substr(0, option.find('='));
    m_outline = contentHash(
        concat(outlineHash(m_program, m_declarations), macros, m_chosen, compiler.machine().launcher()));
}

CudaBuild CudaBuilder::build(const std::vector<std::string>& required,
                             const std::vector<std::string>& optional)
{
    m_program.instances = required;
    const auto lesson = outlineLessons().find(m_outline);
    if (lesson)
        m_setAside = lesson->setAside;
    const bool startsWithNvcc =
        m_chosen == "nvcc" || m_program.separateUnits || (lesson && lesson->needsNvcc);
    std::optional<CudaBuild> result =
        startsWithNvcc ? withNvcc(optional) : ifInstalled([&] { return withNvrtc(optional); }, m_absence);
    if (!startsWithNvcc && m_mayUseNvcc && (!result || nvccMayHelp(*result))) {
        std::optional<CudaBuild> second = withNvcc(optional);
        if (second && (!result || (second->build->succeeded &&
                                   (!result->build->succeeded || !second->build->kernels.empty()))))
            result = std::move(second);
    }
    if (!result)
        throw Failure(*m_absence);
    // What only nvcc takes may lie inside a kernel, and go with the next edit.
    if (result->build->succeeded && (!lesson || !result->program.useNvcc))
        outlineLessons().put(m_outline, {result->program.useNvcc, m_setAside});
    return std::move(*result);
}

std::vector<std::string> CudaBuilder::kernelsByNvcc()
{
    std::vector<std::string> names;
    Program program = m_program;
    program.useNvcc = true;
    const auto built =
        m_mayUseNvcc ? ifInstalled(
                           [&] {
                               return CudaBuild{
                                   {}, m_compiler.inQueue(std::max(m_compiler.queue(), 1)).compile(program)};
                           },
                           m_absence)
                     : std::nullopt;
    for (const Kernel& kernel :
         built && built->build->succeeded ? built->build->kernels : std::vector<Kernel>())
        names.push_back(kernel.name);
    return names;
}

CudaBuild CudaBuilder::withNvrtc(const std::vector<std::string>& optional)
{
    CudaBuild result{m_program};
    result.program.instances.insert(result.program.instances.end(), optional.begin(), optional.end());
    // Where NVRTC is asked for and only headers look like the host's, they are most likely written for NVRTC.
    if (m_hasHostCode && m_chosen == "nvrtc" && !looksLikeHostCode(sourcesAlone(m_program))) {
        CudaBuild untouched = result;
        compile(untouched);
        if (untouched.build->succeeded)
            return untouched;
    }
    // With the host's functions gone, its constants look unused.
    if (m_hasHostCode)
        result.program.options.emplace_back("--diag-suppress=177");
    for (int round = 0; round < maxCompileRounds; ++round) {
        for (std::size_t file = 0; m_hasHostCode && file < m_declarations.size(); ++file) {
            std::vector<TextRange> ranges;
            for (std::size_t k = 0; k < m_declarations[file].size(); ++k) {
                if (const Declaration& declaration = m_declarations[file][k];
                    declaration.role == Role::Host || m_setAside.contains({file, k}))
                    ranges.emplace_back(declaration.begin, declaration.end);
            }
            result.program.files[file] = toBytes(blanked(std::string(asText(m_program.files[file])), ranges));
        }
        compile(result);
        if (result.build->succeeded || !(setHostCodeAside(result) || dropInstances(result)))
            break;
    }
    return result;
}

std::optional<CudaBuild> CudaBuilder::withNvcc(const std::vector<std::string>& optional)
{
    return ifInstalled(
        [&] {
            CudaBuild result{m_program};
            result.program.useNvcc = true;
            result.program.instances.insert(result.program.instances.end(), optional.begin(), optional.end());
            compile(result);
            if (!result.build->succeeded && !optional.empty() &&
                contains(result.build->log, "__nv_name_map")) {
                result.program.instances = m_program.instances;
                compile(result);
            }
            return result;
        },
        m_absence);
}

void CudaBuilder::compile(CudaBuild& result) const
{
    // While errors are still being set aside, a second build would most likely be wasted.
    const bool inParallel = m_compiler.queue() == 0 && !result.build;
    auto signatures = std::async(inParallel ? std::launch::async : std::launch::deferred,
                                 [beside = m_compiler.queue() == 0 ? m_compiler.inQueue(1) : m_compiler,
                                  program = result.program] { return cudaSignatures(program, beside); });
    result.build = m_compiler.compile(result.program);
    result.signatures = result.build->succeeded ? signatures.get() : nullptr;
}

/// A type or a constant that does not compile in a file with host code is most likely the host's. A header's
/// function that does not compile goes too, with all its overloads, so that any call to it becomes an error.
bool CudaBuilder::setHostCodeAside(CudaBuild& result)
{
    const std::size_t before = m_setAside.size();
    std::set<std::string> functions;
    for (const Diagnostic& error :
         m_hasHostCode ? parseBuildLog(result.build->log) : std::vector<Diagnostic>()) {
        const std::size_t file = fileNumberIn(error.place.file).value_or(m_declarations.size());
        for (std::size_t k = 0; error.severity == Severity::Error && file < m_declarations.size() &&
                                k < m_declarations[file].size();
             ++k) {
            const Declaration& declaration = m_declarations[file][k];
            if (error.place.line < declaration.firstLine || declaration.lastLine < error.place.line)
                continue;
            if (declaration.role == Role::Shared && m_setAside.emplace(file, k).second)
                result.setAside.push_back({Severity::Note, error.place, error.message});
            else if (declaration.role != Role::Shared && file > 0 && isIdentifier(declaration.name) &&
                     !mentions(asText(m_program.files[0]), declaration.name) &&
                     functions.insert(declaration.name).second)
                result.setAside.push_back({Severity::Note, error.place, error.message});
        }
    }
    for (std::size_t file = 1; file < m_declarations.size(); ++file) {
        for (std::size_t k = 0; k < m_declarations[file].size(); ++k) {
            if (functions.contains(m_declarations[file][k].name))
                m_setAside.emplace(file, k);
        }
    }
    return m_setAside.size() > before;
}

/// An instance that the host launches may name what only the host function knows.
bool CudaBuilder::dropInstances(CudaBuild& result) const
{
    std::vector<std::string>& instances = result.program.instances;
    std::set<std::string> refused;
    const std::vector<std::string> lines = split(result.build->log, '\n');
    for (std::size_t k = 0; k + 1 < lines.size(); ++k) {
        for (const std::string& instance : instances) {
            if (lines[k].starts_with("__nv_name_map") && contains(lines[k] + lines[k + 1], instance))
                refused.insert(instance);
        }
    }
    const auto kept = std::remove_if(
        instances.begin() + static_cast<std::ptrdiff_t>(m_program.instances.size()), instances.end(),
        [&](const std::string& instance) { return refused.contains(instance); });
    const bool dropped = kept != instances.end();
    instances.erase(kept, instances.end());
    return dropped;
}

/// nvcc takes seconds, and would only repeat a slip in typing.
bool CudaBuilder::nvccMayHelp(const CudaBuild& failed) const
{
    const bool isKnown = outlineLessons().find(m_outline) != nullptr;
    if (failed.build->succeeded)
        return failed.build->kernels.empty() && m_hasHostCode && !isKnown;
    const std::vector<Diagnostic> diagnostics = parseBuildLog(failed.build->log);
    const auto first = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
    if (first == diagnostics.end() || (m_hasHostCode && !isKnown))
        return true;
    const std::string name = undeclaredNameIn(first->message);
    const bool isPlainName =
        !name.empty() && name == lowered(name) && !name.starts_with("__") && !name.ends_with("_t");
    return !(first->message.starts_with("expected ") && first->place.file == compiledName(0) && isKnown) &&
           !(isKnown && isPlainName);
}

} // namespace ks
