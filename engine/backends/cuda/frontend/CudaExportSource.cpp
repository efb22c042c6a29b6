#include "engine/backends/cuda/frontend/CudaExportSource.h"

#include "engine/backends/cuda/facts/CudaIncludes.h"
#include "engine/backends/cuda/facts/UsualNames.h"
#include "engine/client/compile/Declarations.h"
#include "engine/client/export/HostCode.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks::backends::cuda {
namespace {

/// A function with no mark stays if device code mentions it, since NVRTC has then compiled it for the device.
std::string withoutHostCode(std::string text)
{
    std::vector<Declaration> host = findDeclarations(text);
    std::erase_if(host,
                  [](const Declaration& declaration) { return declaration.role != Declaration::Role::Host; });
    const auto rest = [&] {
        std::vector<TextRange> ranges;
        for (const Declaration& declaration : host)
            ranges.emplace_back(declaration.begin, declaration.end);
        return blanked(text, ranges);
    };
    for (std::string kept = rest();
         std::erase_if(host, [&](const Declaration& function) {
             return function.name != "main" && !function.name.empty() &&
                    std::ranges::count(tokenize(kept), function.name, &Token::text) > 0 &&
                    !contains(std::string_view(text).substr(function.begin, function.end - function.begin),
                              "<<<");
         }) > 0;)
        kept = rest();
    return rest();
}

std::string usualDefinitions(const std::string& code)
{
    std::string text;
    for (const auto& [name, type] : usualTypes) {
        if (mentions(code, name) && !contains(code, concat(' ', name, ';')) &&
            !contains(code, concat(name, " =")))
            text += concat("typedef ", type, ' ', name, ";\n");
    }
    for (const auto& [name, value] : usualMacros) {
        if (mentions(code, name))
            text += concat("#ifndef ", name, "\n#define ", name, ' ', value, "\n#endif\n");
    }
    return text;
}

} // namespace

std::string exportedSource(const Program& program, bool forNvrtc)
{
    std::string code;
    for (std::string line : split(withoutHostCode(exporting::joinedSource(program)), '\n')) {
        line.erase(line.find_last_not_of(" \t") + 1);
        const auto isLeftOut = [&](const std::string& header) {
            return contains(line, header) && (isTorchHeader(header) || (!isDeviceHeader(header) &&
                                                                        (forNvrtc || !isHostHeader(header))));
        };
        if (trimmed(line).starts_with('#') && contains(line, "include") &&
            std::ranges::any_of(program.includes, isLeftOut))
            continue;
        if (!line.empty() || (!code.empty() && !code.ends_with("\n\n")))
            code += line + '\n';
    }
    return concat(forNvrtc ? usualDefinitions(code) : "", trimmed(code), '\n');
}

void requirePlainImage(const exporting::Plan& plan, const exporting::Buffer& buffer)
{
    const auto swaps = [&](const std::vector<std::string>& pair) {
        return std::ranges::count(pair, buffer.name) > 0;
    };
    if (buffer.image && ((buffer.isRead && buffer.isWritten) ||
                         std::ranges::any_of(plan.loop.value_or(exporting::Loop()).swap, swaps)))
        fail(Cause::Usage,
             concat("'", buffer.name, "' is both a texture and a surface, which cannot be exported yet"));
}

} // namespace ks::backends::cuda
