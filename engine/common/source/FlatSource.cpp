#include "engine/common/source/FlatSource.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace ks {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxIncludeDepth = 64, maxInclusions = 100'000;

/// Whether the whole file stands within `#ifndef NAME`, `#define NAME` … `#endif`.
bool hasGuard(const std::vector<Token>& tokens)
{
    if (tokens.size() < 3)
        return false;
    const Directive test = directiveOf(tokens[0]), define = directiveOf(tokens[1]);
    if (test.name != "ifndef" || define.name != "define" || !define.rest.starts_with(test.rest))
        return false;
    int depth = 0;
    for (const Token& token : tokens) {
        const std::string_view name = directiveOf(token).name;
        depth += name.starts_with("if") ? 1 : name == "endif" ? -1 : 0;
        if (depth == 0 || (depth == 1 && name.starts_with("el")))
            return &token == &tokens.back();
    }
    return false;
}

bool isPragmaOnce(const Token& token)
{
    const Directive directive = directiveOf(token);
    return directive.name == "pragma" && directive.rest.starts_with("once");
}

std::string_view firstWord(std::string_view text)
{
    return text.substr(0, text.find_first_of(" \t\r\n/"));
}

class Flattener {
public:
    Flattener(const std::vector<std::string>& includeDirs, const SourceReader& read)
        : m_includeDirs(includeDirs), m_read(read)
    {
    }

    /// `certain`: no #if can skip this inclusion.
    void appendFile(const std::string& path, const std::string& text, bool certain)
    {
        if (m_settled.contains(path))
            return;
        if (++m_inclusions > maxInclusions)
            fail(Cause::Usage, concat("files are included more than ", maxInclusions, " times"), {path});
        auto known = std::ranges::find(result.files, path);
        const auto file = static_cast<std::size_t>(known - result.files.begin());
        if (known == result.files.end())
            result.files.push_back(path);
        const std::vector<Token> tokens = tokenize(text);
        const bool once = std::ranges::any_of(tokens, isPragmaOnce), guarded = hasGuard(tokens);
        if ((once || guarded) && std::ranges::count(m_open, path))
            return;
        if (m_open.size() >= maxIncludeDepth)
            fail(Cause::Build,
                 concat("includes nest more than ", maxIncludeDepth, " deep; does the file include itself?"),
                 {path});
        if ((once || guarded) && certain)
            m_settled.insert(path);

        m_open.push_back(path);
        if (once && !certain)
            append(concat("#ifndef KERNELSCOPE_ONCE_", file, "\n#define KERNELSCOPE_ONCE_", file, '\n'));
        appendContent(text, tokens, file, certain, guarded ? -1 : 0);
        if (once && !certain)
            append("#endif\n");
        m_open.pop_back();
    }

    void append(std::string_view text)
    {
        if (result.text.size() + text.size() > maxSourceBytes)
            fail(Cause::Usage, "with its includes, the source passes the limit of 64 MiB",
                 {m_open.empty() ? "" : m_open[0]});
        result.text += text;
        m_line += static_cast<int>(std::ranges::count(text, '\n'));
    }

    /// Keeps what `#include MACRO` is certain to mean.
    void noteMacro(const Directive& directive, bool certain)
    {
        if (directive.name != "define" && directive.name != "undef")
            return;
        const std::string_view name = firstWord(directive.rest);
        const std::string_view value = trimmed(directive.rest.substr(name.size()));
        if (directive.name == "define" && certain && value.starts_with('"'))
            m_macros[std::string(name)] = value;
        else if (directive.name == "undef" || certain)
            m_macros.erase(std::string(name));
    }

    FlatSource result;

private:
    void appendContent(std::string_view text, const std::vector<Token>& tokens, std::size_t file,
                       bool certain, int depth)
    {
        result.stretches.push_back({m_line, file, 1});
        std::size_t done = 0;
        for (const Token& token : tokens) {
            const Directive directive = directiveOf(token);
            depth += directive.name.starts_with("if") ? 1 : directive.name == "endif" ? -1 : 0;
            noteMacro(directive, certain && depth == 0);
            const std::string included = directive.name == "include" ? find(directive.rest) : "";
            if (included.empty() && !isPragmaOnce(token))
                continue;
            append(text.substr(done, token.offset - done));
            done = token.offset + token.text.size();
            if (!included.empty())
                appendFile(included, *m_texts[included], certain && depth == 0);
            result.stretches.push_back(
                {m_line, file, token.line + static_cast<int>(std::ranges::count(token.text, '\n'))});
        }
        append(text.substr(done));
        if (!result.text.ends_with('\n'))
            append("\n");
    }

    /// The path of the user's file that an #include names; empty if there is none.
    std::string find(std::string_view operand)
    {
        if (const auto macro = m_macros.find(std::string(firstWord(operand))); macro != m_macros.end())
            operand = macro->second;
        const std::size_t end = operand.find_first_of("\">", 1);
        if (end == std::string_view::npos || (operand[0] != '"' && operand[0] != '<'))
            return {};
        const std::string name(operand.substr(1, end - 1));
        std::vector<std::string> folders = m_includeDirs;
        if (operand[0] == '"') {
            folders.insert(folders.begin(), fs::path(m_open.back()).parent_path());
            folders.push_back(fs::path(m_open.front()).parent_path());
        }
        for (const std::string& folder : folders) {
            std::string path = (fs::path(folder) / replaced(name, "\\", "/")).lexically_normal();
            if (!m_texts.contains(path))
                m_texts[path] = m_read(path);
            if (m_texts[path])
                return path;
        }
        result.foreignIncludes.insert(name);
        return {};
    }

    const std::vector<std::string>& m_includeDirs;
    const SourceReader& m_read;
    std::map<std::string, std::optional<std::string>> m_texts;
    std::map<std::string, std::string> m_macros;
    std::vector<std::string> m_open;
    std::set<std::string> m_settled; ///< Guarded files that are certain to have been included.
    std::size_t m_inclusions = 0;
    int m_line = 1;
};

} // namespace

Place FlatSource::placeOf(int line, int column) const
{
    const auto next = std::ranges::upper_bound(stretches, line, {}, &Stretch::first);
    if (next == stretches.begin())
        return {files.empty() ? "" : files[0]};
    const Stretch& stretch = *(next - 1);
    return {files[stretch.file], stretch.line + (line - stretch.first), column};
}

FlatSource flattenSources(const std::vector<std::string>& sources,
                          const std::vector<std::string>& includeDirs, const std::string& preamble,
                          const SourceReader& read)
{
    Flattener flattener(includeDirs, read);
    flattener.append(preamble);
    for (const Token& token : tokenize(preamble))
        flattener.noteMacro(directiveOf(token), true);
    for (const std::string& path : sources) {
        const std::optional<std::string> text = read(path);
        if (!text)
            fail(Cause::Usage, "there is no such source file", {path});
        flattener.appendFile(path, *text, true);
    }
    return std::move(flattener.result);
}

} // namespace ks
