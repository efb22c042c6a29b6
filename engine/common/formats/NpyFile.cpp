#include "engine/common/formats/NpyFile.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/formats/NpyHeader.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace ks {
namespace {

using Shape = std::vector<std::uint64_t>;

/// Where one scalar of an element comes from in the file's item.
struct Transfer {
    const NpyType* from = nullptr;
    std::uint64_t fromOffset = 0;
    Column to;
};

std::string tupleText(const Shape& shape)
{
    return concat('(', join(shape, ", "), shape.size() == 1 ? ",)" : ")");
}

class Converter {
public:
    Converter(const std::string& fileName, const Type& element) : m_fileName(fileName), m_element(element) {}

    [[noreturn]] void refuse(const std::string& message) const { fail(Cause::Usage, message, {m_fileName}); }

    /// Pairs `repeats` of `from` with the scalars of `to`: records by name, all else in order.
    void match(const NpyType& from, std::uint64_t repeats, std::uint64_t fromOffset, const Type& to,
               std::uint64_t toOffset)
    {
        if (from.fields.empty()) {
            std::vector<Column> columns = distinctColumnsOf(to);
            if (columns.size() != repeats)
                refuse(concat("its field '", from.name, "' has ", counted(repeats, "value"), ", and '",
                              to.name, "' has ", columns.size()));
            for (std::size_t k = 0; k < columns.size(); ++k) {
                columns[k].offset += toOffset;
                m_transfers.push_back({&from, fromOffset + k * from.size, columns[k]});
            }
        } else if (to.form == Type::Form::Array && repeats % std::max<std::uint64_t>(to.length, 1) == 0) {
            for (std::uint64_t k = 0; k < to.length; ++k)
                match(from, repeats / to.length, fromOffset + k * repeats / to.length * from.size,
                      to.element(), toOffset + k * to.element().size);
        } else if (to.form == Type::Form::Struct && repeats == 1) {
            for (const Field& field : to.fields)
                matchField(from, fromOffset, field, toOffset);
        } else if (to.form == Type::Form::Vector && repeats == 1) {
            for (const Column& component : columnsOf(to))
                matchField(from, fromOffset, {component.name, component.offset, scalarType(component.scalar)},
                           toOffset);
        } else {
            refuse(concat("it holds records (", join(fieldNames(from), ", "), "), which do not fit '",
                          to.name, "'"));
        }
    }

    Bytes convert(ByteSpan data, std::uint64_t count, std::uint64_t stride) const
    {
        if (stride == m_element.size && std::ranges::all_of(m_transfers, isPlainCopy) && isDense())
            return {data.begin(), data.end()};
        Bytes bytes(count * m_element.size);
        for (std::uint64_t first = 0; first < count; first += block) {
            for (const Transfer& transfer : m_transfers)
                convertBlock(transfer, &data[first * stride + transfer.fromOffset], stride, first,
                             std::min(block, count - first),
                             &bytes[first * m_element.size + transfer.to.offset]);
        }
        return bytes;
    }

private:
    static constexpr std::uint64_t block = 4096;

    static bool isPlainCopy(const Transfer& transfer)
    {
        return !transfer.from->bigEndian && transfer.from->scalar == transfer.to.scalar &&
               transfer.fromOffset == transfer.to.offset;
    }

    bool isDense() const
    {
        std::uint64_t used = 0;
        for (const Transfer& transfer : m_transfers)
            used += transfer.from->size;
        return used == m_element.size;
    }

    static std::vector<std::string> fieldNames(const NpyType& record)
    {
        std::vector<std::string> names;
        for (const NpyType& field : record.fields)
            names.push_back(field.name);
        return names;
    }

    void matchField(const NpyType& record, std::uint64_t fromOffset, const Field& field,
                    std::uint64_t toOffset)
    {
        auto found = std::ranges::find(record.fields, field.name, &NpyType::name);
        if (found == record.fields.end())
            found = std::ranges::find(record.fields, lowered(field.name),
                                      [](const NpyType& type) { return lowered(type.name); });
        if (found == record.fields.end())
            refuse(concat("its records have no field '", field.name, "', which '", m_element.name,
                          "' needs; they have ", join(fieldNames(record), ", ")));
        match(*found, found->repeats, fromOffset + found->offset, field.type, toOffset + field.offset);
    }

    void convertBlock(const Transfer& transfer, const std::byte* from, std::size_t stride,
                      std::uint64_t first, std::size_t count, std::byte* to) const
    {
        const NpyType& type = *transfer.from;
        const Scalar target = transfer.to.scalar;
        Bytes native;
        if (type.bigEndian) {
            native.resize(count * type.size);
            for (std::size_t k = 0; k < count; ++k)
                std::reverse_copy(from + k * stride, from + k * stride + type.size, &native[k * type.size]);
            from = native.data();
            stride = type.size;
        }
        if (type.scalar == target) {
            for (std::size_t k = 0; k < count; ++k)
                std::memcpy(to + k * m_element.size, from + k * stride, type.size);
            return;
        }
        std::vector<double> given(count), kept(count);
        loadDoubles(type.scalar, from, stride, count, given.data());
        if (isFloatingPoint(type.scalar) || isFloatingPoint(target)) {
            storeDoubles(target, given.data(), count, to, m_element.size);
        } else {
            std::vector<std::int64_t> exact(count);
            loadIntegers(type.scalar, from, stride, count, exact.data());
            storeIntegers(target, exact.data(), count, to, m_element.size);
        }
        loadDoubles(target, to, m_element.size, count, kept.data());
        const bool mayRound = isFloatingPoint(target) && isFloatingPoint(type.scalar);
        for (std::size_t k = 0; k < count; ++k) {
            const bool isRounded = mayRound && std::isfinite(kept[k]) == std::isfinite(given[k]) &&
                                   (sizeOf(target) > 1 || fits(target, given[k]));
            if (kept[k] != given[k] && !isRounded)
                refuse(concat("its dtype ", type.spelling, " does not fit '", nameOf(target), "': element ",
                              first + k, transfer.to.name.empty() ? "" : ", ", transfer.to.name, " is ",
                              scalarText(type.scalar, from + k * stride)));
        }
    }

    const std::string& m_fileName;
    const Type& m_element;
    std::vector<Transfer> m_transfers;
};

Bytes inRowOrder(const NpyHeader& header)
{
    const std::uint64_t size = header.type.size * header.type.repeats;
    Bytes bytes(header.data.size());
    Shape index(header.shape.size());
    for (std::uint64_t item = 0; item < header.count; ++item) {
        std::uint64_t to = 0;
        for (std::size_t axis = 0; axis < index.size(); ++axis)
            to = to * header.shape[axis] + index[axis];
        std::memcpy(&bytes[to * size], &header.data[item * size], size);
        for (std::size_t axis = 0; axis < index.size() && ++index[axis] == header.shape[axis]; ++axis)
            index[axis] = 0;
    }
    return bytes;
}

/// Takes an element's `values` out of the last axes; false if they do not come out whole.
bool foldComponents(Shape& shape, std::uint64_t values)
{
    while (values > 1 && shape.size() > 1 && values % shape.back() == 0 &&
           (values == shape.back() || shape.size() > 2)) {
        values /= shape.back();
        shape.pop_back();
    }
    const bool whole = shape.back() % values == 0;
    shape.back() /= values;
    return whole;
}

Scalar storedAs(Scalar scalar)
{
    return isNumPyType(scalar) ? scalar : Scalar::Float;
}

/// Appends the axes of a vector or an array to `shape`, and describes what remains.
std::string descrOf(const Type& type, Shape& shape)
{
    if (type.form == Type::Form::Array || type.form == Type::Form::Vector)
        shape.push_back(type.length);
    if (type.form == Type::Form::Array)
        return descrOf(type.element(), shape);
    if (type.form != Type::Form::Struct)
        return concat(
            '\'', npyCode(type.form == Type::Form::Pointer ? Scalar::UInt64 : storedAs(type.scalar)), '\'');
    std::vector<std::string> fields;
    for (const Field& field : type.fields) {
        if (columnsOf(field.type).empty())
            continue;
        Shape axes;
        const std::string descr = descrOf(field.type, axes);
        fields.push_back(concat("('", field.name.empty() ? concat('f', fields.size()) : field.name, "', ",
                                descr, axes.empty() ? "" : ", " + tupleText(axes), ')'));
    }
    return concat('[', join(fields, ", "), ']');
}

} // namespace

bool isNpy(ByteSpan file)
{
    return asText(file).starts_with(npyMagic);
}

DataArray decodeNpy(ByteSpan file, const std::string& fileName, const Type& element)
{
    const NpyHeader header = readNpyHeader(file, fileName);
    if (header.count == 0)
        return {};
    Converter converter(fileName, element);
    Shape shape = header.shape.empty() ? Shape{1} : header.shape;
    const std::uint64_t values = header.type.fields.empty() ? distinctColumnsOf(element).size() : 1;
    if (header.type.repeats > 1 && values == 1)
        converter.refuse(concat("its dtype ", header.type.spelling, " does not fit '", element.name,
                                "'; a complex number needs two components or fields"));
    if (header.type.repeats > 1)
        shape.push_back(header.type.repeats);
    if (!foldComponents(shape, values))
        converter.refuse(concat("its shape ", tupleText(header.shape), " does not fit '", element.name,
                                "', which takes ", values, " values from the last axis"));
    converter.match(header.type, values, 0, element, 0);

    const Bytes reordered = header.fortranOrder ? inRowOrder(header) : Bytes();
    const std::uint64_t count = header.count * header.type.repeats / values;
    return {
        shape, count,
        converter.convert(header.fortranOrder ? reordered : header.data, count, values * header.type.size)};
}

Bytes encodeNpy(BufferView buffer, const Shape& shape, bool withHeader)
{
    Shape axes = shape;
    const std::string descr = descrOf(*buffer.type, axes);
    Bytes file = toBytes(withHeader ? npyHeaderText(descr, tupleText(axes)) : "");
    const std::vector<Column> columns = columnsOf(*buffer.type);
    std::uint64_t stride = 0;
    bool plain = true;
    for (const Column& column : columns) {
        plain = plain && column.offset == stride && isNumPyType(column.scalar);
        stride += sizeOf(storedAs(column.scalar));
    }
    if (plain && stride == buffer.type->size) {
        file.insert(file.end(), buffer.data, buffer.data + buffer.count * stride);
        return file;
    }
    std::size_t at = file.size();
    file.resize(at + buffer.count * stride);
    for (const Column& column : columns) {
        const Scalar stored = storedAs(column.scalar);
        for (std::uint64_t k = 0; k < buffer.count; ++k) {
            const std::byte* from = buffer.data + k * buffer.type->size + column.offset;
            if (stored == column.scalar)
                std::memcpy(&file[at + k * stride], from, sizeOf(stored));
            else
                storeNumber(stored, loadDouble(column.scalar, from), &file[at + k * stride]);
        }
        at += sizeOf(stored);
    }
    return file;
}

} // namespace ks
