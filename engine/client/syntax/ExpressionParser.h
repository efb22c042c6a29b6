// Reads C++ expressions into Code. StatementParser builds on it.
#pragma once

#include "engine/client/syntax/Code.h"

#include <exception>
#include <optional>

namespace ks::syntax {

class ExpressionParser {
public:
    struct Unreadable : std::exception {};

    /// With `printed`, the text has clang's spacing.
    ExpressionParser(std::string_view text, bool printed);

    Code expression(int weakest = 0);
    bool atEnd() const { return m_at >= m_lexemes.size(); }

protected:
    static constexpr int assignmentLevel = 1;

    struct Lexeme {
        std::string_view text;
        bool spaced = false; ///< White space stands before it.

        bool isWord() const;
    };

    /// Bounds the depth of the tree, and so of every recursion over it.
    class Nesting {
    public:
        explicit Nesting(int& depth) : m_depth(depth), m_before(depth) { deepen(); }
        ~Nesting() { m_depth = m_before; }
        void deepen();

    private:
        int& m_depth;
        int m_before;
    };

    const Lexeme& at(std::size_t index) const;
    std::string_view peek(std::size_t ahead = 0) const { return at(m_at + ahead).text; }
    bool accept(std::string_view text);
    void expect(std::string_view text);
    std::string textOf(std::size_t begin, std::size_t end) const;
    /// Takes the index of an opening bracket, and gives the one after its partner.
    std::size_t afterBrackets(std::size_t open) const;
    /// Past a name with its namespaces and template arguments; `begin` if there is none.
    std::size_t afterName(std::size_t begin) const;
    std::vector<Code> listUntil(std::string_view closer);

    std::vector<Lexeme> m_lexemes;
    std::size_t m_at = 0;
    int m_depth = 0;

private:
    bool isCast() const;
    Code unary();
    Code postfix(Code operand);
    Code primary();
    Code name();

    bool m_printed;
};

} // namespace ks::syntax
