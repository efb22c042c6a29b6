#include "engine/backends/cuda/frontend/CudaSignatures.h"

#include "engine/backends/cuda/facts/CudaBinary.h"
#include "engine/client/compile/CompilerOptions.h"
#include "engine/client/compile/Declarations.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {
namespace {

/// A struct gets its members described only where a variable of it exists. The union needs no constructor.
constexpr std::string_view probeTemplates = R"(
template <class T> union ks_held { T value; __device__ ks_held() {} __device__ ~ks_held() {} };
template <class T> __device__ auto ks_touch(T*, int) -> decltype(void(sizeof(T))) { ks_held<T> held; }
template <class T> __device__ void ks_touch(T, ...) {}
template <class T> struct ks_tag { static __device__ void use() {} };
template <class T> struct ks_tag<T*> { static __device__ void use() { ks_touch((T*)0, 0); } };
template <class... A> struct ks_tag<void(A...)> { static __device__ void use() { int all[] = {0, (ks_tag<A>::use(), 0)...}; } };
)";

std::optional<Signatures> readWith(Program program, const std::vector<std::string>& probed,
                                   const Compiler& compiler)
{
    if (!probed.empty()) {
        std::string text = concat(asText(program.content), probeTemplates, "__global__ void ks_probe() {");
        for (const std::string& type : probed)
            text += concat(" ks_tag<", type, ">::use();");
        program.content = toBytes(text + " }\n");
    }
    const auto build = compiler.compile(program);
    return build->succeeded ? std::optional(readDwarf(build->binary)) : std::nullopt;
}

std::optional<Signatures> read(const Program& program, const Compiler& compiler)
{
    std::optional<Signatures> signatures = readWith(program, {}, compiler);
    // First through the kernels' own types; then by name, for overloads and for a struct's pointers.
    std::vector<std::string> probed;
    for (int round = 0; round < 2 && signatures && !signatures->incomplete.empty(); ++round) {
        std::vector<std::string> wider = probed;
        for (const auto& [symbol, parameters] : signatures->kernels) {
            const auto opaque = [&](const Parameter& parameter) {
                return signatures->incomplete.contains(parameter.type.name);
            };
            if (round == 0 && std::ranges::any_of(parameters, opaque))
                wider.push_back(concat("decltype(", plainName(symbol), ")"));
        }
        for (const std::string& name : round == 1 ? signatures->incomplete : std::set<std::string>())
            wider.push_back(name + '*');
        if (auto better = wider.size() > probed.size() ? readWith(program, wider, compiler) : std::nullopt) {
            signatures = std::move(better);
            probed = wider;
        }
    }
    return signatures;
}

std::shared_ptr<const Signatures> readOutline(const Program& program, const FileDeclarations& declarations,
                                              bool lean, const Compiler& compiler)
{
    static Memo<Signatures> known(256);
    // Empty bodies build quickest, and never run out of registers as unoptimised code may.
    Program outline = withoutKernelBodies(program, declarations, lean);
    outline.debug = true;
    // A macro that only the bodies use changes no signature, which spares a tuning most of these builds.
    dropUnusedMacros(outline.options, allCode(outline) + join(program.instances, " "));
    outline.options.emplace_back("-w");
    Program identity = outline;
    identity.files = {toBytes(outlineHash(program, declarations, lean))};
    const std::string key = compiler.keyOf(identity);
    if (auto found = known.find(key))
        return found;
    std::optional<Signatures> signatures = read(outline, compiler);
    return signatures ? known.put(key, std::move(*signatures)) : nullptr;
}

} // namespace

std::shared_ptr<const Signatures> cudaSignatures(const Program& program, const Compiler& compiler)
{
    const FileDeclarations declarations = findDeclarations(program);
    const auto signatures = readOutline(program, declarations, true, compiler);
    // A macro may have hidden that a function is constexpr.
    return signatures || outlineHash(program, declarations, true) == outlineHash(program, declarations)
               ? signatures
               : readOutline(program, declarations, false, compiler);
}

void applySignatures(std::vector<Kernel>& kernels, const Signatures& signatures)
{
    for (Kernel& kernel : kernels) {
        // The symbol of a static kernel holds a hash of its file, which differs between the two builds.
        auto found = signatures.kernels.find(kernel.symbol);
        if (found == signatures.kernels.end())
            found = std::ranges::find_if(
                signatures.kernels, [&](const auto& entry) { return plainName(entry.first) == kernel.name; });
        if (found == signatures.kernels.end() || found->second.size() != kernel.parameters.size())
            continue;
        for (std::size_t k = 0; k < kernel.parameters.size(); ++k) {
            const Parameter &built = kernel.parameters[k], &described = found->second[k];
            if (described.kind == Parameter::Kind::Scalar && built.type.size != described.type.size)
                fail(Cause::Usage, concat("the parameter '", described.name, "' of '", kernel.name, "' has ",
                                          built.type.size, " bytes, but ", described.type.size,
                                          " in a build for debugging"));
        }
        kernel.parameters = found->second;
    }
}

} // namespace ks
