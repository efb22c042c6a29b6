#include "engine/client/syntax/ExpressionParser.h"
#include "engine/common/base/Text.h"

namespace ks::syntax {
namespace {

class StatementParser : ExpressionParser {
public:
    explicit StatementParser(std::string_view text) : ExpressionParser(text, true) {}

    Code body()
    {
        while (!atEnd() && peek() != "{")
            m_at = peek() == "(" ? afterBrackets(m_at) : m_at + 1;
        return atEnd() ? Code() : statement();
    }

private:
    using Kind = Code::Kind;

    Code statement()
    {
        const std::size_t begin = m_at;
        try {
            const Nesting nesting(m_depth);
            return readStatement();
        } catch (const Unreadable&) {
            m_at = begin;
            skipStatement();
            return {Kind::Opaque};
        }
    }

    void skipStatement()
    {
        for (bool ended = false; !atEnd() && !ended;) {
            const std::string_view text = peek();
            m_at = text == "(" || text == "{" ? afterBrackets(m_at) : m_at + 1;
            ended = text == ";" || (text == "{" && peek() != ";" && peek() != ")" && peek() != "else");
        }
    }

    void skipAttributes()
    {
        while (peek() == "__attribute__" || peek() == "alignas" || (peek() == "[" && peek(1) == "["))
            m_at = afterBrackets(m_at + (peek() != "["));
    }

    Code readStatement()
    {
        skipAttributes();
        if (at(m_at).isWord() && peek(1) == ":")
            m_at += 2;
        if (accept("{")) {
            Code block{Kind::Block};
            while (!atEnd() && !accept("}"))
                block.parts.push_back(statement());
            return block;
        }
        if (accept("if")) {
            Code branch{Kind::If};
            branch.parts.push_back(bracketed());
            branch.parts.push_back(statement());
            branch.parts.push_back(accept("else") ? statement() : Code());
            return branch;
        }
        if (peek() == "for" || peek() == "while" || peek() == "do")
            return loop();
        if (accept("switch"))
            return cases();
        if (peek() == "asm" || peek() == "__asm__")
            return assembly();
        if (peek() == "auto" && peek(2) == "=" && peek(3) == "[")
            return lambda();
        if (peek() == "using" || peek() == "typedef" || peek() == "static_assert" || peek() == "namespace") {
            skipStatement();
            return {};
        }
        return simpleStatement();
    }

    Code simpleStatement()
    {
        Code code;
        if (accept("return")) {
            code.kind = Kind::Return;
            code.parts.push_back(peek() == ";" ? Code() : expression());
        } else if (accept("break")) {
            code.kind = Kind::Break;
        } else if (accept("continue")) {
            code.kind = Kind::Continue;
        } else if (accept("goto")) {
            ++m_at;
        } else if (peek() != ";") {
            code = isDeclaration() ? declarations() : expression();
        }
        expect(";");
        return code;
    }

    Code bracketed()
    {
        expect("(");
        Code inner = expression();
        expect(")");
        return inner;
    }

    Code loop()
    {
        Code start, repeated{Kind::Loop, "", std::vector<Code>(3)};
        if (accept("do")) {
            repeated.text = "do";
            repeated.parts[1] = statement();
            expect("while");
            repeated.parts[0] = bracketed();
            expect(";");
            return repeated;
        }
        if (accept("while")) {
            repeated.parts[0] = bracketed();
        } else {
            m_at += 2;
            start = simpleStatement();
            repeated.parts[0] = simpleStatement();
            repeated.parts[2] = peek() == ")" ? Code() : expression();
            expect(")");
        }
        repeated.parts[1] = statement();
        Code block{Kind::Block};
        block.parts.push_back(std::move(start));
        block.parts.push_back(std::move(repeated));
        return block;
    }

    Code cases()
    {
        Code choice{Kind::Switch};
        choice.parts.push_back(bracketed());
        expect("{");
        while (!atEnd() && !accept("}")) {
            if (choice.parts.size() == 1 || peek() == "case" || peek() == "default")
                choice.parts.push_back({Kind::Block});
            while (peek() == "case" || peek() == "default") {
                while (!atEnd() && !accept(":"))
                    ++m_at;
            }
            choice.parts.back().parts.push_back(statement());
        }
        return choice;
    }

    /// A local function's parameters become its declarations, and the text is its name.
    Code lambda()
    {
        Code function{Kind::Lambda, std::string(peek(1))};
        m_at = afterBrackets(m_at + 3);
        for (bool more = accept("(") && !accept(")"); more; more = accept(",") || !accept(")")) {
            const std::string base = specifiers();
            function.parts.push_back(declarator(base));
        }
        while (!atEnd() && peek() != "{")
            ++m_at;
        function.parts.push_back(statement());
        expect(";");
        return function;
    }

    /// Inline assembly is a call of "asm" with its inputs, and an unknown value for each output.
    Code assembly()
    {
        Code steps{Kind::Sequence}, call{Kind::Call, "", {{Kind::Name, "asm"}}};
        while (!atEnd() && !accept(";")) {
            const std::string_view constraint = at(m_at++).text;
            if (!constraint.starts_with('"') || peek() != "(")
                continue;
            if (contains(constraint, "=") || contains(constraint, "+"))
                steps.parts.push_back({Kind::Binary, "=", {bracketed(), {Kind::Opaque}}});
            else
                call.parts.push_back(bracketed());
        }
        steps.parts.insert(steps.parts.begin(), std::move(call));
        return steps;
    }

    bool isDeclaration() const
    {
        const std::size_t end = afterName(m_at);
        if (end == m_at || peek() == "sizeof")
            return false;
        const Lexeme& next = at(end);
        const bool isDeclarator =
            next.text == "*" || next.text == "&" || next.text == "&&" || next.text == "(";
        return next.isWord() || (isDeclarator && next.spaced && !at(end + 1).spaced);
    }

    std::string specifiers()
    {
        // The last word before a sign is the first variable's name, unless a declarator follows it.
        const std::size_t begin = m_at;
        std::size_t last = m_at;
        while (peek() != "__attribute__" && peek() != "alignas" && afterName(m_at) > m_at)
            last = std::exchange(m_at, afterName(m_at));
        if (peek() != "*" && peek() != "&" && peek() != "&&" && !(peek() == "(" && at(m_at).spaced))
            m_at = last;
        return textOf(begin, m_at);
    }

    Code declarations()
    {
        const std::string base = specifiers();
        Code all{Kind::Sequence};
        do
            all.parts.push_back(declarator(base));
        while (accept(","));
        return all;
    }

    Code declarator(std::string type)
    {
        const bool pointsToArray = accept("(");
        while (peek() == "*" || peek() == "&" || peek() == "&&" ||
               (at(m_at + 1).isWord() && peek(1) != "__attribute__" && peek(1) != "alignas"))
            type += concat(' ', at(m_at++).text);
        if (!at(m_at).isWord())
            throw Unreadable();
        Code variable{Kind::Declare, std::string(at(m_at++).text), {{Kind::Nothing, type}, {}}};
        if (pointsToArray)
            expect(")");
        while (accept("[")) {
            Code extent = peek() == "]" ? Code() : expression();
            expect("]");
            if (!pointsToArray)
                variable.parts.push_back(std::move(extent));
        }
        skipAttributes();
        if (accept("=") || peek() == "{")
            variable.parts[1] = expression(assignmentLevel);
        else if (accept("("))
            variable.parts[1] = {Kind::List, "", listUntil(")")};
        skipAttributes();
        return variable;
    }
};

} // namespace

Code parseBody(std::string_view function)
{
    try {
        return StatementParser(function).body();
    } catch (const ExpressionParser::Unreadable&) {
        return {Code::Kind::Opaque};
    }
}

} // namespace ks::syntax
