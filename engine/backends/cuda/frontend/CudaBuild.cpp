#include "engine/backends/cuda/frontend/CudaBuild.h"

#include "engine/backends/cuda/frontend/CudaSignatures.h"
#include "engine/client/compile/Declarations.h"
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

constexpr int maxRounds = 8;

bool hasHostCode(std::string_view text)
{
    const std::vector<Token> tokens = tokenize(text);
    return std::ranges::any_of(tokens, [&](const Token& token) {
        const std::string_view rest = text.substr(token.offset, 16);
        const bool runtime = token.text.starts_with("cuda") && token.text.size() > 4 &&
                             token.text[4] >= 'A' && token.text[4] <= 'Z' &&
                             !contains(token.text, "Object_t") && !token.text.starts_with("cudaBoundary");
        return runtime || rest.starts_with("<<<") || rest.starts_with("main(") ||
               rest.starts_with("main (") || rest.starts_with("torch::") || rest.starts_with("std::vector") ||
               rest.starts_with("std::string") || rest.starts_with("std::cout");
    });
}

/// What earlier builds have shown, so that an edit costs one compile and not several: the hashes of
/// declarations that only a host compiler takes, and of outlines that NVRTC has built.
Memo<bool>& lessons()
{
    static Memo<bool> memo(8192);
    return memo;
}

class Builder {
public:
    Builder(Program program, bool offerInstances, const Compiler& compiler)
        : m_text(asText(program.content)),
          m_declarations(findDeclarations(m_text)),
          m_required(program.instances.size()),
          m_compiler(compiler)
    {
        program.hasHostCode = hasHostCode(m_text);
        for (const Declaration& declaration : m_declarations)
            m_blank.push_back(program.hasHostCode &&
                              (declaration.role == Role::Host || lessons().find(hashOf(declaration))));
        for (const std::string& instance :
             offerInstances ? launchedInstances(m_text) : std::vector<std::string>()) {
            if (!lessons().find(outline() + instance))
                program.instances.push_back(instance);
        }
        // With the host's functions gone, its constants look unused.
        if (program.hasHostCode)
            program.options.emplace_back("--diag-suppress=177");
        m_result.program = std::move(program);
    }

    CudaBuild withNvrtc()
    {
        for (int round = 0; round < maxRounds; ++round) {
            std::vector<TextRange> ranges;
            for (std::size_t k = 0; k < m_blank.size(); ++k) {
                if (m_blank[k])
                    ranges.emplace_back(m_declarations[k].begin, m_declarations[k].end);
            }
            m_result.program.content = toBytes(blanked(m_text, ranges));
            compile();
            if (m_result.build->succeeded || !(setHostCodeAside() || dropInstances()))
                break;
        }
        for (std::size_t k = 0; m_result.build->succeeded && k < m_blank.size(); ++k) {
            if (m_blank[k] && m_declarations[k].role != Role::Host)
                lessons().put(hashOf(m_declarations[k]), true);
        }
        if (m_result.build->succeeded)
            lessons().put(outline(), true);
        return m_result;
    }

    CudaBuild withNvcc()
    {
        m_result.program.useNvcc = true;
        m_result.program.content = toBytes(m_text);
        m_result.setAside.clear();
        compile();
        return m_result;
    }

    /// An error in a file whose outline NVRTC has built is the user's, and nvcc would only repeat it slowly.
    bool nvccMayHelp() const { return m_result.program.hasHostCode && !lessons().find(outline()); }

private:
    std::string hashOf(const Declaration& declaration) const
    {
        return contentHash(m_text.substr(declaration.begin, declaration.end - declaration.begin));
    }
    const std::string& outline() const
    {
        return m_outline.empty() ? m_outline = outlineHash(m_text, m_declarations) : m_outline;
    }

    void compile()
    {
        const Compiler beside = m_compiler.queue() == 0 ? m_compiler.inQueue(1) : m_compiler;
        auto signatures =
            std::async(m_compiler.queue() == 0 ? std::launch::async : std::launch::deferred,
                       [beside, program = m_result.program] { return cudaSignatures(program, beside); });
        m_result.build = m_compiler.compile(m_result.program);
        m_result.signatures = m_result.build->succeeded ? signatures.get() : nullptr;
    }

    /// A type or a constant that does not compile in a file with host code is most likely the host's.
    bool setHostCodeAside()
    {
        bool found = false;
        for (const Diagnostic& error : parseBuildLog(m_result.build->log)) {
            if (error.severity != Severity::Error || !error.place.file.empty() ||
                !m_result.program.hasHostCode)
                continue;
            for (std::size_t k = 0; k < m_blank.size(); ++k) {
                const Declaration& declaration = m_declarations[k];
                if (!m_blank[k] && declaration.role == Role::Shared &&
                    declaration.firstLine <= error.place.line && error.place.line <= declaration.lastLine) {
                    m_blank[k] = found = true;
                    m_result.setAside.push_back(
                        {Severity::Note, error.place, "left out as host code, because: " + error.message});
                }
            }
        }
        return found;
    }

    /// An instance that the host launches may name what only the host function knows.
    bool dropInstances()
    {
        std::vector<std::string>& instances = m_result.program.instances;
        const auto refused = [&](const std::string& instance) {
            const bool named =
                contains(m_result.build->log, instance) && contains(m_result.build->log, "__nv_name_map");
            if (named)
                lessons().put(outline() + instance, true);
            return named;
        };
        const auto kept = std::remove_if(instances.begin() + static_cast<std::ptrdiff_t>(m_required),
                                         instances.end(), refused);
        const bool dropped = kept != instances.end();
        instances.erase(kept, instances.end());
        return dropped;
    }

    std::string m_text;
    std::vector<Declaration> m_declarations;
    std::vector<bool> m_blank;
    mutable std::string m_outline;
    std::size_t m_required; ///< Of the instances; the rest are offers.
    const Compiler& m_compiler;
    CudaBuild m_result;
};

/// Empty if that compiler is not there.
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

CudaBuild buildCuda(Program program, const std::string& chosen, bool offerInstances, const Compiler& compiler)
{
    Builder builder(std::move(program), offerInstances, compiler);
    if (!chosen.empty())
        return chosen == "nvcc" ? builder.withNvcc() : builder.withNvrtc();
    std::optional<Error> absence;
    std::optional<CudaBuild> first = ifInstalled([&] { return builder.withNvrtc(); }, absence);
    if (first && (first->build->succeeded || !builder.nvccMayHelp()))
        return std::move(*first);
    std::optional<CudaBuild> second = ifInstalled([&] { return builder.withNvcc(); }, absence);
    if (!first && !second)
        throw Failure(*absence);
    return std::move(second && (second->build->succeeded || !first) ? *second : *first);
}

} // namespace ks
