#include "engine/common/formats/NpyHeader.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>

namespace ks {
namespace {

/// By Scalar. NumPy has no types of 8 bits for fractions; those codes are for arrays from other containers.
constexpr std::array<std::string_view, 15> codes = {"b1", "i1", "u1", "i2", "u2", "i4",   "u4",  "i8",
                                                    "u8", "f2", "V2", "f4", "f8", "e4m3", "e5m2"};
constexpr std::uint64_t maxHeaderBytes = 1 << 20;
constexpr int maxNesting = 32;

/// A Python literal: a word or a string, or a list, a tuple or a dictionary (keys and values in turns).
struct Literal {
    std::string text;
    std::vector<Literal> items;
};

class HeaderReader {
public:
    explicit HeaderReader(const std::string& fileName) : m_fileName(fileName) {}

    NpyHeader read(ByteSpan file)
    {
        m_rest = asText(file);
        if (!m_rest.starts_with(npyMagic) || m_rest.size() < 12)
            refuse("this is not a .npy file: it does not start as one");
        const int version = static_cast<unsigned char>(m_rest[6]);
        if (version < 1 || version > 3)
            refuse(concat("the file has .npy format ", version, ", and only 1 to 3 can be read"));
        const std::size_t start = version == 1 ? 10 : 12;
        const auto length =
            static_cast<std::size_t>(loadDouble(version == 1 ? Scalar::UInt16 : Scalar::UInt32, &file[8]));
        expect(length <= maxHeaderBytes && length <= file.size() - start);
        m_rest = m_rest.substr(start, length);

        const Literal dictionary = literal(0);
        NpyHeader header{type(entry(dictionary, "descr"))};
        header.fortranOrder = entry(dictionary, "fortran_order").text == "True";
        for (const Literal& extent : entry(dictionary, "shape").items) {
            header.shape.push_back(number(extent.text));
            header.count = product(header.count, header.shape.back());
        }
        expect(header.shape.size() <= maxNesting);
        const std::uint64_t bytes = product(header.count, header.type.size * header.type.repeats);
        header.data = file.subspan(start + length);
        if (header.data.size() < bytes)
            refuse(concat("the file is cut short: its header promises ", bytes, " bytes of data, and it has ",
                          header.data.size()));
        header.data = header.data.first(bytes);
        return header;
    }

private:
    [[noreturn]] void refuse(const std::string& message) const { fail(Cause::Usage, message, {m_fileName}); }

    void expect(bool holds) const
    {
        if (!holds)
            refuse("the header of this .npy file is damaged");
    }

    std::uint64_t number(std::string_view text) const
    {
        const std::int64_t value = parseInteger(text.substr(0, text.find('L'))).value_or(-1);
        expect(value >= 0 && value < 1LL << 48);
        return static_cast<std::uint64_t>(value);
    }

    std::uint64_t product(std::uint64_t a, std::uint64_t b) const
    {
        expect(b == 0 || a <= (1ULL << 48) / b);
        return a * b;
    }

    char next()
    {
        m_rest.remove_prefix(std::min(m_rest.find_first_not_of(" \t\r\n,:"), m_rest.size()));
        expect(!m_rest.empty());
        return m_rest.front();
    }

    Literal literal(int depth)
    {
        expect(depth < maxNesting);
        Literal result;
        const char first = next();
        if (first == '(' || first == '[' || first == '{') {
            m_rest.remove_prefix(1);
            while (!contains(")]}", concat(next())))
                result.items.push_back(literal(depth + 1));
            m_rest.remove_prefix(1);
            return result;
        }
        const bool quoted = first == '\'' || first == '"';
        const std::size_t end = quoted ? m_rest.find(first, 1) : m_rest.find_first_of(" ,:)]}", 1);
        expect(end != std::string_view::npos);
        result.text = m_rest.substr(quoted, end - quoted);
        m_rest.remove_prefix(end + quoted);
        return result;
    }

    const Literal& entry(const Literal& dictionary, const std::string& key) const
    {
        for (std::size_t k = 0; k + 1 < dictionary.items.size(); k += 2) {
            if (dictionary.items[k].text == key)
                return dictionary.items[k + 1];
        }
        refuse(concat("the header of this .npy file has no '", key, "'"));
    }

    NpyType scalar(const std::string& descr) const
    {
        NpyType type;
        type.bigEndian = descr.starts_with('>');
        std::string code = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
        if (code == "c8" || code == "c16") {
            type.spelling = code == "c8" ? "complex64" : "complex128";
            type.repeats = 2;
            code = code == "c8" ? "f4" : "f8";
        }
        const auto* found = std::ranges::find(codes, code);
        if (found == codes.end())
            refuse(concat("its dtype '", descr, "' is not a number that a kernel can take"));
        type.scalar = static_cast<Scalar>(found - codes.begin());
        type.size = sizeOf(type.scalar);
        if (type.spelling.empty())
            type.spelling = type.scalar == Scalar::Bool || !isNumPyType(type.scalar)
                                ? std::string(nameOf(type.scalar))
                                : concat(isFloatingPoint(type.scalar) ? "float"
                                         : isSigned(type.scalar)      ? "int"
                                                                      : "uint",
                                         8 * type.size);
        return type;
    }

    NpyType type(const Literal& descr) const
    {
        if (descr.items.empty())
            return scalar(descr.text);
        NpyType record{"", "record"};
        for (const Literal& item : descr.items) {
            expect(item.items.size() >= 2);
            const Literal& label = item.items[0]; // a name, or a title and a name
            const std::string& code = item.items[1].text;
            if (label.text.empty() && label.items.empty() && code.starts_with("|V")) {
                record.size += number(code.substr(2));
                continue;
            }
            NpyType field = type(item.items[1]);
            field.name = label.items.empty() ? label.text : label.items.back().text;
            field.offset = record.size;
            for (std::size_t k = 0; item.items.size() > 2 && k < item.items[2].items.size(); ++k)
                field.repeats = product(field.repeats, number(item.items[2].items[k].text));
            record.size += product(field.size, field.repeats);
            record.fields.push_back(std::move(field));
        }
        expect(!record.fields.empty() && record.size > 0 && record.size < 1ULL << 32);
        return record;
    }

    const std::string& m_fileName;
    std::string_view m_rest;
};

} // namespace

NpyHeader readNpyHeader(ByteSpan file, const std::string& fileName)
{
    return HeaderReader(fileName).read(file);
}

std::string npyHeaderText(const std::string& descr, const std::string& shape)
{
    std::string text = concat("{'descr': ", descr, ", 'fortran_order': False, 'shape': ", shape, ", }");
    const std::size_t lengthBytes = text.size() < 65000 ? 2 : 4;
    text.append(63 - (8 + lengthBytes + text.size()) % 64, ' ') +=
        '\n'; // the data starts at a multiple of 64
    std::string start = concat(npyMagic, lengthBytes == 2 ? '\1' : '\2', '\0');
    for (std::size_t k = 0; k < lengthBytes; ++k)
        start += static_cast<char>(text.size() >> (8 * k));
    return start + text;
}

bool isNumPyType(Scalar scalar)
{
    return scalar != Scalar::BFloat16 && scalar != Scalar::E4m3 && scalar != Scalar::E5m2;
}

std::string npyCode(Scalar scalar)
{
    return concat(sizeOf(scalar) == 1 || scalar == Scalar::BFloat16 ? '|' : '<',
                  codes.at(static_cast<std::size_t>(scalar)));
}

} // namespace ks
