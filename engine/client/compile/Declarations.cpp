#include "engine/client/compile/Declarations.h"

#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <set>

namespace ks {
namespace {

using Words = std::set<std::string_view>;

const Words attributes = {"__attribute__",    "__align__",   "alignas",  "__declspec", "__launch_bounds__",
                          "__cluster_dims__", "__maxnreg__", "decltype", "noexcept"};
const Words typeKeys = {"struct", "class", "union", "enum"};

/// The words that mark a declaration, with the macros that stand for them.
struct Markers {
    Words kernel = {"__global__", "__kernel", "kernel"};
    Words device = {"__device__", "__constant__", "__shared__", "__managed__"};
    Words block; ///< Macros that hold whole definitions.

    void learn(std::string_view text)
    {
        for (const Token& token : tokenize(text)) {
            const Directive directive = directiveOf(token);
            const std::vector<Token> words = tokenize(directive.name == "define" ? directive.rest : "");
            for (std::size_t k = 1; k < words.size(); ++k) {
                // A launching macro often has a parameter named `kernel`.
                if (kernel.contains(words[k].text) && (words[k].text != "kernel" || words.size() == 2 ||
                                                       (k + 1 < words.size() && words[k + 1].text == "void")))
                    kernel.insert(words[0].text);
                if (device.contains(words[k].text))
                    device.insert(words[0].text);
                if (words[k].text == "{")
                    block.insert(words[0].text);
            }
        }
    }
};

class Scanner {
public:
    /// The markers have been taught the macros that the text may use.
    Scanner(std::string_view text, Markers markers) : m_markers(std::move(markers))
    {
        // Only one branch of an #if counts, so a brace that each branch opens is counted once.
        std::vector<int> depthsAtIf;
        int depth = 0;
        for (const Token& token : tokenize(text)) {
            const Directive directive = directiveOf(token);
            if (token.kind != Token::Kind::Directive) {
                depth += token.text == "{" ? 1 : token.text == "}" ? -1 : 0;
                m_tokens.push_back(token);
                m_depths.push_back(depth);

            } else if (directive.name.starts_with("if")) {
                depthsAtIf.push_back(depth);
            } else if (directive.name.starts_with("el") && !depthsAtIf.empty()) {
                depth = depthsAtIf.back();
            } else if (directive.name == "endif" && !depthsAtIf.empty()) {
                depthsAtIf.pop_back();
            }
        }
    }

    std::vector<Declaration> scan()
    {
        std::vector<Declaration> declarations;
        while (m_at < m_tokens.size()) {
            if (!skipScopeSyntax())
                declarations.push_back(declaration());
        }
        return declarations;
    }

private:
    /// What has been seen of a declaration before its body.
    struct Head {
        std::size_t first = 0;
        std::string_view name;
        bool assigns = false, hasTypeKey = false, hasParameters = false;
    };

    std::string_view text(std::size_t at) const { return at < m_tokens.size() ? m_tokens[at].text : ""; }

    /// Namespaces and extern "C" blocks are looked into.
    bool skipScopeSyntax()
    {
        std::size_t at = m_at + (text(m_at) == "inline");
        if (text(at) == "namespace" && text(at + 2) != "=") {
            std::string name;
            while (++at < m_tokens.size() && text(at) != "{" && text(at) != ";")
                name += text(at);
            if (text(at) == "{")
                m_scopes.push_back(name.empty() ? "" : name + "::");
        } else if (text(at) == "extern" && text(at + 1).starts_with('"') && text(at + 2) == "{") {
            at += 2;
            m_scopes.emplace_back();
        } else if (text(at) == "}") {
            if (!m_scopes.empty())
                m_scopes.pop_back();
        } else if (text(at) != ";") {
            return false;
        }
        m_at = at + 1;
        return true;
    }

    /// These move from an opening sign to its partner, or to the last token.
    void skipPair(std::string_view open, std::string_view close)
    {
        for (int depth = 0; m_at + 1 < m_tokens.size(); ++m_at) {
            depth += text(m_at) == open ? 1 : text(m_at) == close ? -1 : 0;
            if (depth <= 0)
                return;
        }
    }

    void skipBraces()
    {
        for (const int inside = m_depths[m_at]; m_at + 1 < m_tokens.size() && m_depths[m_at] >= inside;)
            ++m_at;
    }

    Declaration declaration()
    {
        Declaration found{.begin = m_tokens[m_at].offset, .firstLine = m_tokens[m_at].line};
        Head head{m_at};
        for (; m_at < m_tokens.size() && text(m_at) != ";"; ++m_at) {
            const std::string_view word = text(m_at), before = m_at > head.first ? text(m_at - 1) : "";
            if (word == "<" && before == "template") {
                found.isTemplate = true;
                skipPair("<", ">");
            } else if (word == "(") {
                const bool wholeMacro = m_at == head.first + 1 && m_markers.block.contains(before);
                if (!attributes.contains(before) && !head.assigns) {
                    head.hasParameters = true;
                    head.name = before;
                }
                skipPair("(", ")");
                if (wholeMacro)
                    break;
            } else if (word == "{") {
                const std::size_t open = m_tokens[m_at].offset + 1;
                skipBraces();
                if (!head.hasParameters || head.assigns)
                    continue;
                found.bodyBegin = open;
                found.bodyEnd = std::max(open, m_tokens[m_at].offset);
                break;
            }
            found.shapesTypes =
                found.shapesTypes || word == "constexpr" || word == "consteval" || word == "auto";
            head.hasTypeKey = head.hasTypeKey || typeKeys.contains(word);
            head.assigns = head.assigns || (word == "=" && !isOperatorSign(head.first));
        }
        const std::size_t last = std::min(m_at++, m_tokens.size() - 1);
        found.end = m_tokens[last].offset + m_tokens[last].text.size();
        found.lastLine = m_tokens[last].line;
        found.name = head.name;
        found.scope = join(m_scopes, "");
        found.role = roleOf(head, last, found.bodyBegin);
        return found;
    }

    bool isOperatorSign(std::size_t first) const
    {
        std::size_t at = m_at;
        while (at > first && m_tokens[at].kind == Token::Kind::Sign && m_at - at < 4)
            --at;
        return text(at) == "operator";
    }

    Declaration::Role roleOf(const Head& head, std::size_t last, std::size_t bodyBegin) const
    {
        using Role = Declaration::Role;
        Role role = head.hasTypeKey && !head.hasParameters ? Role::Shared : Role::Host;
        for (std::size_t at = head.first; at <= last && (bodyBegin == 0 || m_tokens[at].offset < bodyBegin);
             ++at) {
            const std::string_view word = text(at);
            if (m_markers.kernel.contains(word) && head.hasParameters &&
                (word != "kernel" || mentionsVoidAfter(at)))
                return Role::Kernel;
            if (m_markers.device.contains(word))
                role = Role::Device;
            const bool either = word == "typedef" || word == "using" || word == "namespace" ||
                                word == "constexpr" || word == "static_assert" ||
                                m_markers.block.contains(word) || (word == "const" && !head.hasParameters);
            if (either && role == Role::Host)
                role = Role::Shared;
        }
        return role;
    }

    /// In CUDA, "kernel" is an ordinary name.
    bool mentionsVoidAfter(std::size_t at) const
    {
        return text(at + 1) == "void" || text(at + 1) == "__attribute__";
    }

    std::vector<Token> m_tokens;
    std::vector<int> m_depths; ///< Of braces, after each token.
    std::size_t m_at = 0;
    Markers m_markers;
    std::vector<std::string>
        m_scopes; ///< The open namespaces and extern "C" blocks; the unnamed ones are empty.
};

std::vector<TextRange> bodiesOf(const std::vector<Declaration>& declarations, bool lean)
{
    using Role = Declaration::Role;
    std::vector<TextRange> bodies;
    for (const Declaration& declaration : declarations) {
        const bool isHelper = declaration.role == Role::Device && !declaration.shapesTypes;
        if (declaration.bodyBegin > 0 && (declaration.role == Role::Kernel || (lean && isHelper)))
            bodies.emplace_back(declaration.bodyBegin, declaration.bodyEnd);
    }
    return bodies;
}

/// Tells `visit` of each token, and whether it is code within the ranges.
void visitTokens(std::string_view text, const std::vector<TextRange>& ranges, const auto& visit)
{
    auto range = ranges.begin();
    for (const Token& token : tokenize(text)) {
        while (range != ranges.end() && range->second <= token.offset)
            ++range;
        visit(token,
              range != ranges.end() && token.offset >= range->first && token.kind != Token::Kind::Directive);
    }
}

} // namespace

std::vector<Declaration> findDeclarations(std::string_view text)
{
    Markers markers;
    markers.learn(text);
    return Scanner(text, markers).scan();
}

FileDeclarations findDeclarations(const Program& program)
{
    // Headers have higher numbers than the files that include them, and their macros come first.
    Markers markers;
    for (auto file = program.files.rbegin(); file != program.files.rend(); ++file)
        markers.learn(asText(*file));
    FileDeclarations declarations;
    for (const Bytes& file : program.files)
        declarations.push_back(Scanner(asText(file), markers).scan());
    return declarations;
}

std::string blanked(std::string text, const std::vector<TextRange>& ranges)
{
    if (ranges.empty())
        return text;
    visitTokens(text, ranges, [&](const Token& token, bool within) {
        char* first = text.data() + token.offset;
        if (within)
            std::replace_if(first, first + token.text.size(), [](char c) { return c != '\n'; }, ' ');
    });
    return text;
}

Program withoutKernelBodies(Program program, const FileDeclarations& declarations, bool lean)
{
    for (std::size_t file = 0; file < declarations.size(); ++file)
        program.files[file] =
            toBytes(blanked(std::string(asText(program.files[file])), bodiesOf(declarations[file], lean)));
    return program;
}

std::string outlineHash(const Program& program, const FileDeclarations& declarations, bool lean)
{
    std::string hashes = concat(program.preamble, join(program.sources, " "));
    for (const auto& [name, file] : program.aliases)
        hashes += concat(name, file);
    for (std::size_t file = 0; file < declarations.size(); ++file)
        hashes += outlineHash(asText(program.files[file]), declarations[file], lean);
    return contentHash(hashes);
}

std::string outlineHash(std::string_view text, const std::vector<Declaration>& declarations, bool lean)
{
    std::string words;
    visitTokens(text, bodiesOf(declarations, lean), [&](const Token& token, bool within) {
        if (!within)
            words.append(token.text) += '\n';
    });
    return contentHash(words);
}

std::vector<std::string> launchedInstances(std::string_view text)
{
    if (!contains(text, "<<<"))
        return {};
    const std::vector<Token> tokens = tokenize(text);
    std::vector<std::string> instances;
    for (std::size_t launch = 1; launch < tokens.size(); ++launch) {
        if (!text.substr(tokens[launch].offset).starts_with("<<<") || tokens[launch - 1].text != ">")
            continue;
        std::size_t first = launch;
        for (int depth = 0; first > 0 && launch - first < 200 && (first == launch || depth > 0);) {
            --first;
            depth += tokens[first].text == ">" ? 1 : tokens[first].text == "<" ? -1 : 0;
        }
        if (first == 0 || tokens[--first].kind != Token::Kind::Word)
            continue;
        while (first >= 3 && tokens[first - 1].text == ":" && tokens[first - 2].text == ":")
            first -= 3;
        std::string instance(
            trimmed(text.substr(tokens[first].offset, tokens[launch].offset - tokens[first].offset)));
        if (!contains(instance, "\n") && std::ranges::find(instances, instance) == instances.end())
            instances.push_back(std::move(instance));
    }
    return instances;
}

} // namespace ks
