#include "engine/common/plan/StatedType.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::size_t longestText = 4096;

class TypeReader {
public:
    TypeReader(bool padded, const std::vector<Type>& known) : m_padded(padded), m_known(known) {}

    Type read(const Value& value)
    {
        if (const Value::Table* table = value.table()) {
            std::vector<Field> fields;
            for (const Setting& setting : *table)
                fields.push_back({setting.name, 0, read(setting.value)});
            return laidOut("struct", std::move(fields));
        }
        m_place = value.place;
        if (!value.text() || value.text()->size() > longestText)
            refuse("a type is a name, a C struct of up to 4096 characters, or a table of fields");
        m_tokens = tokenize(*value.text());
        m_at = 0;
        Type type = withExtents(base(false));
        accept(";");
        if (m_at < m_tokens.size())
            refuse(concat("unexpected '", peek(), "' in the type"));
        return type;
    }

private:
    [[noreturn]] void refuse(std::string message) const { fail(Cause::Usage, std::move(message), m_place); }
    std::string_view peek(std::size_t ahead = 0) const
    {
        return m_at + ahead < m_tokens.size() ? m_tokens[m_at + ahead].text : "";
    }
    bool isWord(std::size_t ahead = 0) const
    {
        return !peek(ahead).empty() && m_tokens[m_at + ahead].kind == Token::Kind::Word;
    }

    bool accept(std::string_view text)
    {
        const bool found = peek() == text;
        m_at += found;
        return found;
    }

    std::uint64_t alignmentOf(const Type& type) const
    {
        if (type.form == Type::Form::Vector) // CUDA aligns a 3-vector as its components, and nothing above 16
            return m_padded           ? type.size
                   : type.length == 3 ? sizeOf(type.scalar)
                                      : std::min<std::uint64_t>(type.size, 16);
        if (type.form == Type::Form::Pointer)
            return type.size;
        std::uint64_t alignment = type.fields.empty() ? std::max<std::uint64_t>(type.size, 1) : 1;
        for (const Field& field : type.fields)
            alignment = std::max(alignment, alignmentOf(field.type));
        return alignment;
    }

    Type laidOut(std::string name, std::vector<Field> fields) const
    {
        if (fields.empty())
            refuse("a struct needs a field");
        Type type{.form = Type::Form::Struct, .name = std::move(name), .fields = std::move(fields)};
        const auto align = [&](std::uint64_t alignment) {
            return (type.size + alignment - 1) / alignment * alignment;
        };
        for (Field& field : type.fields) {
            field.offset = align(alignmentOf(field.type));
            type.size = field.offset + field.type.size;
        }
        type.size = align(alignmentOf(type));
        return type;
    }

    /// With `named`, the last word is a field's name.
    Type base(bool named)
    {
        if (accept("struct") && (peek() == "{" || peek(1) == "{"))
            return structure();
        std::vector<std::string_view> words;
        for (; isWord() && (!named || isWord(1)); ++m_at)
            words.push_back(peek());
        const std::string name = join(words, " ");
        if (name == "void" && peek() == "*")
            return {.name = name};
        if (const auto builtin = builtinType(name, m_padded))
            return *builtin;
        const auto found = std::ranges::find(m_known, name, &Type::name);
        if (found == m_known.end() || found->form == Type::Form::Opaque)
            refuse(concat("unknown type '", name, "'; give a scalar, a vector, or \"struct { int x; … }\""));
        return *found;
    }

    Type structure()
    {
        const std::string name(isWord() ? m_tokens[m_at++].text : "struct");
        accept("{");
        std::vector<Field> fields;
        while (!accept("}")) {
            const Type type = base(true);
            do {
                if (!isWord())
                    refuse("a field of the struct has no name");
                const std::string field(m_tokens[m_at++].text);
                fields.push_back({field, 0, withExtents(type)});
            } while (accept(","));
            if (!accept(";") && peek() != "}")
                refuse(concat("expected ';' after the field '", fields.back().name, "'"));
        }
        return laidOut(name, std::move(fields));
    }

    Type withExtents(Type type)
    {
        if (accept("*"))
            type = {
                .form = Type::Form::Pointer, .name = type.name + '*', .size = 8, .fields = {{"", 0, type}}};
        if (!accept("["))
            return type;
        const auto length = parseInteger(peek());
        ++m_at;
        if (!length || *length < 1 || *length > 65536 || !accept("]"))
            refuse("an array's length is a number from 1 to 65536");
        Type array = arrayType(withExtents(std::move(type)), static_cast<std::uint64_t>(*length));
        if (array.size > 1 << 20)
            refuse("a type may have at most 1 MiB");
        return array;
    }

    bool m_padded;
    const std::vector<Type>& m_known;
    Place m_place;
    std::vector<Token> m_tokens;
    std::size_t m_at = 0;
};

} // namespace

Type statedType(const Value& value, bool padded, const std::vector<Type>& known)
{
    return TypeReader(padded, known).read(value);
}

} // namespace ks
