#include "engine/client/instrument/Probes.h"

#include "engine/client/instrument/MacroExpansion.h"
#include "engine/client/instrument/ProbeWriter.h"
#include "engine/client/syntax/StandIns.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/source/SourceFiles.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::size_t maxProbes = 60'000;

struct ProbedFunction {
    CXCursor declaration;
    std::optional<CXCursor> body;
    std::string name;
    std::size_t file = 0, nameOffset = 0;
    bool isKernel = false, isReached = false;
};

/// A hint to unroll must stand right before its loop, where a probe goes; and unrolled probes compile slowly.
std::string withoutLoopHints(std::string_view text)
{
    SourceEditor editor(text);
    for (std::size_t at = 0; at < editor.tokens().size(); ++at) {
        const Token token = editor.token(at);
        const Directive directive = directiveOf(token);
        if (directive.name == "pragma" &&
            (contains(directive.rest, "unroll") || directive.rest.starts_with("clang loop")))
            editor.erase(token.offset, token.offset + token.text.size());
        else if ((token.text == "_Pragma" && contains(editor.token(at + 2).text, "unroll")) ||
                 (token.text == "__attribute__" && editor.token(at + 3).text == "opencl_unroll_hint"))
            editor.erase(token.offset, editor.token(editor.findSign(at + 2, ')')).offset + 1);
    }
    return editor.edited();
}

class ProbeInserter {
public:
    ProbeInserter(const Program& program, const ProbeOptions& options)
        : m_options(options),
          m_source(program),
          m_unit(syntax::parseWithStandIns(parsedSources(program, options.preamble)))
    {
        for (const Bytes& file : m_source.files)
            m_editors.emplace_back(asText(file));
        findFunctions(m_unit.declarations());
    }

    ProbedProgram insert()
    {
        ProbedProgram result{m_source};
        for (const std::string& kernel : m_options.kernels) {
            const std::string plain = kernel.substr(0, kernel.find('<'));
            if (!reach(plain.substr(plain.rfind(':') + 1)))
                fail(Cause::Usage, concat("libclang cannot read the kernel '", kernel, "'"));
        }
        if (!factsOf(m_source.backend).isCxx)
            passLog();
        for (const ProbedFunction& function : m_functions) {
            if (!function.body || !function.isReached)
                continue;
            SourceEditor& editor = m_editors[function.file];
            const FileLine line{function.file, editor.lineAt(function.nameOffset)};

            if (m_options.avoidedFunctions.contains(line) || mentions(specifiersOf(function), "constexpr"))
                result.skipped.insert(line);
            else
                ProbeWriter(m_unit, m_options, function.file, editor, result)
                    .function(function.declaration, *function.body, function.isKernel);
        }
        if (result.probes.size() > maxProbes)
            fail(Cause::Usage, concat("it would need more than ", maxProbes, " probes"));
        for (std::size_t file = 0; file < m_editors.size(); ++file)
            result.program.files[file] = toBytes(m_editors[file].edited());
        return result;
    }

private:
    void findFunctions(const std::vector<CXCursor>& declarations)
    {
        constexpr std::array functions = {CXCursor_FunctionDecl, CXCursor_FunctionTemplate,
                                          CXCursor_CXXMethod, CXCursor_Constructor,
                                          CXCursor_ConversionFunction};
        for (const CXCursor& cursor : declarations) {
            const auto [path, offset] = syntax::fileOffsetOf(syntax::clang().getCursorLocation(cursor));
            const std::size_t file = fileNumberIn(path).value_or(m_editors.size());
            if (file >= m_editors.size() || !syntax::clang().isDeclaration(cursor.kind) ||
                cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_TypedefDecl)
                continue;
            const std::vector<CXCursor> parts = syntax::childrenOf(cursor);
            if (std::ranges::count(functions, cursor.kind) == 0) {
                findFunctions(parts);
                continue;
            }
            ProbedFunction function{cursor, {}, syntax::spellingOf(cursor), file, offset};
            const auto body = std::ranges::find(parts, CXCursor_CompoundStmt, &CXCursor::kind);
            if (body != parts.end() && m_editors[file].text(rangeOf(*body).begin, SIZE_MAX).starts_with('{'))
                function.body = *body;
            function.isKernel =
                std::ranges::any_of(std::array{"__kernel", "kernel", "__global__"},
                                    [&](const char* word) { return mentions(specifiersOf(function), word); });
            if (const auto [known, isNew] = m_declared.try_emplace({file, offset}, function.name); isNew)
                m_functions.push_back(std::move(function));
            else if (known->second != function.name)
                fail(Cause::Usage, concat("the header that defines '", function.name,
                                          "' is included several times with different macros"));
        }
    }

    /// All that stands between the declaration before it and its name.
    std::string_view specifiersOf(const ProbedFunction& function) const
    {
        const SourceEditor& editor = m_editors[function.file];
        std::size_t first = editor.tokenAt(function.nameOffset);
        while (first > 0 && !contains(";{}", editor.token(first - 1).text))
            --first;
        return editor.text(editor.token(first).offset, function.nameOffset);
    }

    /// By names alone, since calls in templates are not resolved. Operators are called without theirs.
    bool reach(std::string_view name)
    {
        bool found = false;
        for (ProbedFunction& function : m_functions) {
            const bool isNamed = function.name.substr(0, function.name.find('<')) == name;
            if (!function.body || (!isNamed && !function.name.starts_with("operator")))
                continue;
            found = found || isNamed;
            if (std::exchange(function.isReached, true))
                continue;
            const SourceEditor& editor = m_editors[function.file];
            const SourceRange range = rangeOf(*function.body);
            for (std::size_t at = editor.tokenAt(range.begin), end = editor.tokenAt(range.end); at < end;
                 ++at) {
                if (const Token token = editor.token(at);
                    token.kind == Token::Kind::Word && m_visited.insert(token.text).second)
                    reach(token.text);
            }
        }
        return found;
    }

    /// C has no overloads to resolve, so a function's name before a parenthesis is a call or a declaration.
    void passLog()
    {
        std::map<std::string_view, bool> isKernel;
        for (const ProbedFunction& function : m_functions) {
            if (function.body)
                isKernel[function.name] = function.isKernel;
            if (function.body && function.isKernel)
                m_editors[function.file].insert(rangeOf(*function.body).begin + 1, " KS_KERNEL;");
        }
        for (std::size_t file = 0; file < m_editors.size(); ++file) {
            SourceEditor& editor = m_editors[file];
            for (std::size_t at = 0; at < editor.tokens().size(); ++at) {
                const auto found = isKernel.find(editor.token(at).text);
                if (found == isKernel.end() || editor.token(at + 1).text != "(")
                    continue;
                const bool declares = m_declared.contains({file, editor.token(at).offset});
                const Token first = editor.token(at + 2);
                const bool isVoid = first.text == "void" && editor.token(at + 3).text == ")";
                editor.insert(editor.token(at + 1).offset + 1,
                              concat(declares        ? found->second ? "KS_LOG" : "KS_ITEM"
                                     : found->second ? "KS_PASS_LOG"
                                                     : "KS_PASS",
                                     isVoid || first.text == ")" ? "" : ", "));
                if (isVoid)
                    editor.erase(first.offset, first.offset + first.text.size());
            }
        }
    }

    const ProbeOptions& m_options;
    const Program& m_source;
    syntax::TranslationUnit m_unit;
    std::vector<SourceEditor> m_editors;
    std::vector<ProbedFunction> m_functions;
    std::map<std::pair<std::size_t, std::size_t>, std::string> m_declared; ///< By file and offset.
    std::set<std::string_view> m_visited;
};

} // namespace

ProbedProgram insertProbes(const Program& program, const ProbeOptions& options)
{
    if (program.form != Program::Form::Source)
        fail(Cause::Usage, "it is precompiled, and probes go into the source");
    const bool hasMacros = contains(allCode(program), "define") || contains(join(program.options, " "), "-D");
    Program expanded = hasMacros ? withMacrosExpanded(program, options.preamble) : program;
    for (Bytes& file : expanded.files)
        file = toBytes(withoutLoopHints(asText(file)));
    return ProbeInserter(expanded, options).insert();
}

} // namespace ks
