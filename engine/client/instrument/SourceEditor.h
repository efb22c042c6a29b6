// One file of a program while probes are put into it. No edit adds or removes a line.
#pragma once

#include "engine/common/source/Tokens.h"

#include <string>

namespace ks {

/// Offsets are those of the text as it was given, which must outlive the editor.
class SourceEditor {
public:
    explicit SourceEditor(std::string_view text);

    /// Texts at one offset stand in the order of the calls.
    void insert(std::size_t offset, std::string text);
    void erase(std::size_t begin, std::size_t end);
    std::string edited() const;

    std::string_view text(std::size_t begin, std::size_t end) const;
    int lineAt(std::size_t offset) const;
    const std::vector<Token>& tokens() const { return m_tokens; }
    /// The first that starts at the offset or later.
    std::size_t tokenAt(std::size_t offset) const;
    /// Takes any index, and gives an empty token at the file's end for one that is out of range.
    Token token(std::size_t index) const;
    /// From that index on, the first such sign outside any brackets that open from there.
    std::size_t findSign(std::size_t index, char sign) const;

private:
    struct Edit {
        std::size_t offset, erased;
        std::string text;
    };

    std::string_view m_text;
    std::vector<Token> m_tokens;
    std::vector<Edit> m_edits;
};

} // namespace ks
