#include "engine/common/formats/CsvFile.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/formats/CsvTable.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace ks {
namespace {

std::optional<Number> numberOf(const std::string& text, Scalar scalar)
{
    const auto whole = [&](std::size_t skip, int base) -> std::optional<Number> {
        std::uint64_t value = 0;
        const auto [end, error] = std::from_chars(text.data() + skip, text.data() + text.size(), value, base);
        if (error != std::errc() || end != text.data() + text.size())
            return std::nullopt;
        return value;
    };
    if (!isFloatingPoint(scalar)) {
        if (const auto natural = whole(0, 10))
            return natural;
        if (const auto integer = parseInteger(text))
            return *integer;
    }
    if (const auto real = parseDouble(text))
        return *real;
    const std::string word = lowered(text);
    if (word == "true" || word == "false")
        return std::int64_t(word == "true");
    return word.starts_with("0x") ? whole(2, 16) : std::nullopt;
}

std::string nameKey(std::string_view name)
{
    std::string key = lowered(name);
    std::erase_if(key, [](char c) { return contains(" ._-[]", std::string_view(&c, 1)); });
    return key;
}

/// For each of the element's columns, the file's; empty if the header names none of them.
std::vector<std::size_t> columnsByName(const CsvTable& table, const std::vector<Column>& columns,
                                       const Type& element, const std::string& fileName)
{
    std::map<std::string, std::size_t> exact, loose;
    for (std::size_t k = 0; k < table.header.size(); ++k) {
        exact.emplace(table.header[k], k);
        loose.emplace(nameKey(table.header[k]), k);
    }
    std::vector<std::size_t> order;
    const Column* missing = nullptr;
    for (const Column& column : columns) {
        if (exact.contains(column.name) || loose.contains(nameKey(column.name)))
            order.push_back(exact.contains(column.name) ? exact[column.name] : loose[nameKey(column.name)]);
        else
            missing = &column;
    }
    if (columns.front().name.empty() || order.empty() ||
        (missing && element.form != Type::Form::Struct && table.width >= columns.size()))
        return {};
    if (missing)
        fail(Cause::Usage,
             concat("no column is named '", missing->name, "', which '", element.name,
                    "' needs; the header has ", join(table.header, ", ")),
             {fileName, table.lines.front() - 1});
    return order;
}

} // namespace

DataArray decodeCsv(ByteSpan file, const std::string& fileName, const Type& element, TableFormat format)
{
    const std::vector<Column> columns = distinctColumnsOf(element);
    const CsvTable table =
        readCsvTable(asText(file), fileName, columns.size(),
                     std::ranges::any_of(columns, isFloatingPoint, &Column::scalar), format);
    const std::vector<std::size_t> order = columnsByName(table, columns, element, fileName);
    const std::size_t rows = table.lines.size();
    if (order.empty() && (table.width == 1 ? rows : table.width) % columns.size() != 0)
        fail(Cause::Usage,
             concat(table.width == 1 ? "the file has " : "a row has ",
                    counted(table.width == 1 ? rows : table.width, "value"), ", and each '", element.name,
                    "' takes ", columns.size()),
             {fileName, table.lines.front()});

    const std::uint64_t count = order.empty() ? table.cells.size() / columns.size() : rows;
    DataArray array{{count}, count, Bytes(count * element.size)};
    array.doubt = table.doubt;
    if (rows > 1 && count > rows)
        array.shape = {rows, count / rows};
    for (std::uint64_t index = 0; index < count; ++index) {
        for (std::size_t k = 0; k < columns.size(); ++k) {
            const std::size_t at =
                order.empty() ? index * columns.size() + k : index * table.width + order[k];
            const std::string_view cell = table.cells[at];
            const Scalar scalar = columns[k].scalar;
            const std::optional<Number> number = numberOf(table.plainNumber(cell), scalar);

            if (!number || !fits(scalar, *number)) {
                const std::string why =
                    cell.empty()
                        ? "is empty"
                        : concat("holds '", cell.substr(0, 40), "', which ",
                                 number ? concat("does not fit '", nameOf(scalar), "'") : "is not a number");
                fail(Cause::Usage, concat("column ", table.firstColumn + at % table.width, ' ', why),
                     {fileName, table.lines[at / table.width]});
            }
            storeNumber(scalar, *number, &array.bytes[index * element.size + columns[k].offset]);
        }
    }
    return array;
}

Bytes encodeCsv(BufferView buffer, const std::vector<std::uint64_t>& shape, char separator,
                std::uint64_t first)
{
    const std::vector<Column> columns = columnsOf(*buffer.type);
    const bool named = !columns.empty() && !columns.front().name.empty();
    const std::uint64_t perRow = named || shape.size() < 2 ? 1 : std::max<std::uint64_t>(shape.back(), 1);
    std::string text;
    for (std::size_t k = 0; named && first == 0 && k < columns.size(); ++k)
        text += concat(columns[k].name, k + 1 == columns.size() ? '\n' : separator);
    for (std::uint64_t index = 0; index < buffer.count; ++index) {
        for (const Column& column : columns) {
            const std::string value =
                scalarText(column.scalar, buffer.data + index * buffer.type->size + column.offset);
            text += value;
            if (perRow == 2 && isFloatingPoint(column.scalar) && parseInteger(value))
                text += ".0"; // or "1,5" would look like a decimal comma
            text += &column == &columns.back() && (first + index + 1) % perRow == 0 ? '\n' : separator;
        }
    }
    return toBytes(text);
}

} // namespace ks
