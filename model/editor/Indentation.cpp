#include "model/editor/Indentation.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <optional>

namespace ks {
namespace {

/// An open bracket, or the file.
struct Level {
    std::string_view bracket;
    int outer = 0;                  ///< Where its closing bracket belongs.
    int inner = 0;                  ///< Where its next statement or item belongs.
    std::optional<int> statement;   ///< The depth of the one that is not finished.
    std::optional<int> awaitedBody; ///< The depth of an `if` or a loop whose body has not begun.
    std::string_view keyword;       ///< The last `if`, `for`, `while`, `switch` or `case` of the statement.
    std::optional<int> lastIf;      ///< Where an `else` belongs.
};

class Follower {
public:
    Follower(std::string_view text, int step) : m_text(text), m_step(step) {}

    std::vector<Level> levels{{}};

    void take(const Token& token, const Token* next)
    {
        Level& level = levels.back();
        const std::string_view word = token.text;
        const bool holdsStatements = level.bracket.empty() || level.bracket == "{";
        const int depth = depthOfLine(token.offset);
        if (holdsStatements && !level.statement && word != "}") {
            level.statement = depth;
            if (column(token.offset) == depth && word != "else")
                level.inner = depth;
        }
        const std::optional<int> head = std::exchange(level.awaitedBody, std::nullopt);
        if (word == "{") {
            const int outer =
                head.value_or(holdsStatements && level.keyword.empty() ? *level.statement : depth);
            levels.push_back({word, outer, outer + m_step});
        } else if (word == "(" || word == "[") {
            const bool hangs = !next || next->line > token.line;
            levels.push_back({word, depth, hangs ? depth + m_step : column(token.offset) + 1});
        } else if (word == "}" || word == ")" || word == "]") {
            close(word);
        } else if (holdsStatements) {
            takeWithinStatement(word, depth);
        }
    }

private:
    void takeWithinStatement(std::string_view word, int depth)
    {
        Level& level = levels.back();
        if (word == "else" || word == "do")
            level.awaitedBody = depth;
        else if (word == "if" || word == "for" || word == "while" || word == "switch" || word == "case" ||
                 word == "default")
            level.keyword = word;
        level.lastIf = word == "if" ? depth : level.lastIf;
        const bool endsLabel = word == ":" && (level.keyword == "case" || level.keyword == "default");
        level.inner = endsLabel ? depth + m_step : level.inner;
        if (word == ";" || word == "," || endsLabel)
            finish(level);
    }

    void close(std::string_view bracket)
    {
        if (levels.size() == 1)
            return;
        const int outer = levels.back().outer;
        levels.pop_back();
        Level& level = levels.back();
        if (bracket == "}") {
            finish(level);
        } else if (bracket == ")" && !level.keyword.empty() && level.keyword != "case") {
            level.awaitedBody = outer;
            level.keyword = {};
        }
    }

    static void finish(Level& level)
    {
        level.statement.reset();
        level.keyword = {};
    }

    std::size_t startOfLine(std::size_t offset) const
    {
        return offset == 0 ? 0 : m_text.rfind('\n', offset - 1) + 1;
    }

    int column(std::size_t offset) const
    {
        int width = 0;
        for (const char character : m_text.substr(startOfLine(offset), offset - startOfLine(offset)))
            width += character == '\t' ? m_step : 1;
        return width;
    }

    int depthOfLine(std::size_t offset) const
    {
        return column(m_text.find_first_not_of(" \t", startOfLine(offset)));
    }

    std::string_view m_text;
    int m_step;
};

} // namespace

int indentationAt(std::string_view text, std::size_t lineStart, int step)
{
    // What lies before the last closing brace in the first column cannot matter.
    const std::size_t brace = lineStart < 2 ? std::string_view::npos : text.rfind("\n}", lineStart - 2);
    const std::size_t start = brace == std::string_view::npos ? 0 : brace + 1;
    const std::string_view before = text.substr(start, lineStart - start);
    const std::vector<Token> tokens = tokenize(before);
    Follower follower(before, step);
    for (std::size_t k = 0; k < tokens.size(); ++k) {
        if (tokens[k].kind != Token::Kind::Directive)
            follower.take(tokens[k], k + 1 < tokens.size() ? &tokens[k + 1] : nullptr);
    }
    const Level& level = follower.levels.back();
    const std::string_view line = trimmed(text.substr(lineStart, text.find('\n', lineStart) - lineStart));
    if (line.starts_with('}') || line.starts_with("case ") || line.starts_with("default:"))
        return level.outer;
    if (level.awaitedBody)
        return *level.awaitedBody + (line.starts_with('{') ? 0 : step);
    if (level.statement)
        return *level.statement + (line.starts_with('{') || follower.levels.size() == 1 ? 0 : step);
    return mentions(line.substr(0, 5), "else") ? level.lastIf.value_or(level.inner) : level.inner;
}

int indentationStepOf(std::string_view text)
{
    const std::size_t opening = text.find("{\n  ");
    return opening != std::string_view::npos && text.substr(opening + 4, 1) != " " ? 2 : 4;
}

} // namespace ks
