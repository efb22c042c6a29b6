// Splits C and C++ into identifiers, punctuation and preprocessor lines, leaving out comments. It never
// fails.
#pragma once

#include <string_view>
#include <vector>

namespace ks {

struct Token {
    enum class Kind { Word, Literal, Sign, Directive };

    Kind kind = Kind::Sign;
    std::string_view
        text; ///< Punctuation is one character for each token. A directive has its continuation lines.
    std::size_t offset = 0;
    int line = 1;
};

std::vector<Token> tokenize(std::string_view text);

struct Directive {
    std::string_view name; ///< Empty if the token is no directive.
    std::string_view rest;
};

Directive directiveOf(const Token& token);

/// Whether the text has that word, and not just as part of a longer one.
bool mentions(std::string_view text, std::string_view word);

} // namespace ks
