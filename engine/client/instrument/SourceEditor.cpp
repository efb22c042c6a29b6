#include "engine/client/instrument/SourceEditor.h"

#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {

SourceEditor::SourceEditor(std::string_view text) : m_text(text), m_tokens(tokenize(text)) {}

void SourceEditor::insert(std::size_t offset, std::string text)
{
    m_edits.push_back({std::min(offset, m_text.size()), 0, std::move(text)});
}

void SourceEditor::erase(std::size_t begin, std::size_t end)
{
    const std::string_view old = text(begin, end);
    m_edits.push_back({std::min(begin, m_text.size()), old.size(),
                       ' ' + std::string(static_cast<std::size_t>(std::ranges::count(old, '\n')), '\n')});
}

std::string SourceEditor::edited() const
{
    std::vector<Edit> edits = m_edits;
    std::ranges::stable_sort(edits, {}, &Edit::offset);
    std::string result;
    std::size_t done = 0;
    for (const Edit& edit : edits) {
        result.append(text(done, edit.offset)).append(edit.text);
        done = std::max(done, edit.offset + edit.erased);
    }
    return result.append(m_text.substr(done));
}

std::string_view SourceEditor::text(std::size_t begin, std::size_t end) const
{
    return begin < end && begin < m_text.size() ? m_text.substr(begin, end - begin) : "";
}

int SourceEditor::lineAt(std::size_t offset) const
{
    return token(tokenAt(offset)).line;
}

std::size_t SourceEditor::tokenAt(std::size_t offset) const
{
    return static_cast<std::size_t>(std::ranges::lower_bound(m_tokens, offset, {}, &Token::offset) -
                                    m_tokens.begin());
}

Token SourceEditor::token(std::size_t index) const
{
    return index < m_tokens.size() ? m_tokens[index] : Token{.offset = m_text.size()};
}

std::size_t SourceEditor::findSign(std::size_t index, char sign) const
{
    for (int depth = 0; index < m_tokens.size(); ++index) {
        const Token& found = m_tokens[index];
        if (found.kind != Token::Kind::Sign)
            continue;
        if (found.text[0] == sign && depth <= 0)
            break;
        depth += contains("([{", found.text) ? 1 : contains(")]}", found.text) ? -1 : 0;
    }
    return index;
}

} // namespace ks
