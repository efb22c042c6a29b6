#include "engine/common/formats/CsvTable.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace ks {
namespace {

using Cells = std::vector<std::string_view>;
constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view digits = "0123456789";
constexpr std::string_view minusSign = "−";
/// Besides points and commas, what spreadsheets put between thousands.
constexpr std::array<std::string_view, 5> groupMarks = {" ", "\u00a0", "\u202f", "'", "’"};

struct Line {
    std::string_view text;
    int number = 0;
};

std::string_view unpadded(std::string_view cell)
{
    constexpr std::string_view fixedSpace = "\u00a0";
    for (cell = trimmed(cell); cell.starts_with(fixedSpace) || cell.ends_with(fixedSpace);)
        cell = trimmed(cell.substr(cell.starts_with(fixedSpace) ? 2 : 0, cell.size() - 2));
    return cell;
}

/// A space as the separator stands for any run of blanks. Empty cells at the end are dropped.
void splitCells(std::string_view line, char separator, Cells& cells)
{
    cells.clear();
    bool quoted = false;
    std::size_t begin = 0;
    for (std::size_t at = 0; at <= line.size(); ++at) {
        if (at < line.size() && line[at] == '"')
            quoted = !quoted;
        if (at < line.size() && (quoted || line[at] != separator))
            continue;
        std::string_view cell = unpadded(line.substr(begin, at - begin));
        if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
            cell = unpadded(cell.substr(1, cell.size() - 2));
        if (!cell.empty() || separator != ' ')
            cells.push_back(cell);
        begin = at + 1;
    }
    while (!cells.empty() && cells.back().empty())
        cells.pop_back();
}

/// Whether a line starts with a value, or with a mark for a missing one, and so is neither title nor header.
bool startsWithValue(std::string_view line)
{
    line.remove_prefix(std::min(line.find_first_not_of(" \t,;|\"\u00a0"), line.size()));
    const std::string word = lowered(unpadded(line.substr(0, line.find_first_of("\t,;|\""))));
    for (const std::string& part : split(replaced(word, minusSign, "-"), ' ')) {
        const bool isWord = contains(" true false na n/a #n/a null none ", concat(' ', part, ' '));
        const bool isFigures = part.find_first_not_of("0123456789.+-()%'’\u00a0\u202f") == none &&
                               std::ranges::count(part, '-') < 2;
        if (!isWord && !isFigures && !parseDouble(part) && !part.starts_with("0x"))
            return false;
    }
    return true;
}

/// The line above the numbers is their header, unless it is a row of them with a flaw in its first cell.
bool isFlawedRow(std::string_view line)
{
    std::string cells(trimmed(line));
    std::ranges::replace_if(cells, [](char c) { return c == ';' || c == '\t' || c == '|' || c == '"'; }, ',');
    const std::string_view lastWord = std::string_view(cells).substr(cells.rfind(' ') + 1);
    const auto isNumber = [](const std::string& cell) { return parseDouble(trimmed(cell)).has_value(); };
    const bool hasWideDigits = contains(cells, "\xef\xbc") && cells.find_first_of("aeiouxyz") == none;
    return cells.starts_with('#') || hasWideDigits || std::ranges::any_of(split(cells, ','), isNumber) ||
           (contains(lastWord, ".") && parseDouble(lastWord));
}

std::vector<Line> filledLines(std::string_view text)
{
    std::vector<Line> lines;
    for (int number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        const bool isComment =
            trimmed(line).starts_with('#') &&
            (trimmed(line).size() < 2 || !std::isupper(static_cast<unsigned char>(trimmed(line)[1])) ||
             contains(trimmed(line), " "));
        if (line.find_first_not_of(" \t,;|\"\x1a") != none && !isComment)
            lines.push_back({line, number});
    }
    return lines;
}

bool hasUnquoted(const std::vector<Line>& lines, char mark)
{
    for (const Line& line : lines) {
        bool quoted = false;
        for (const char c : mark == ' ' ? trimmed(line.text) : line.text) {
            quoted = quoted != (c == '"');
            if (c == mark && !quoted)
                return true;
        }
    }
    return false;
}

/// Whether `mark` could be parting thousands: "1,234" could, and "0,123" and "1,5" could not.
bool couldGroup(std::string_view cell, char mark)
{
    cell.remove_prefix(std::min(cell.find_first_not_of("+-−"), cell.size()));
    const std::size_t first = cell.find(mark);
    if (first < 1 || first > 3 || cell.front() == '0' || cell.find_first_not_of(digits) != first)
        return false;
    for (std::size_t at = first; at != none; at = cell.find(mark, at + 1)) {
        if (std::min(cell.find_first_not_of(digits, at + 1), cell.size()) != at + 4)
            return false;
    }
    return cell.find_first_of("eE") == none;
}

class TableReader {
public:
    TableReader(const std::string& fileName, std::size_t columns, bool real, TableFormat format)
        : m_fileName(fileName), m_columns(columns), m_floating(real), m_format(format)
    {
    }

    CsvTable read(std::string_view text)
    {
        m_rows = filledLines(text);
        auto first = std::ranges::find_if(m_rows, startsWithValue, &Line::text);
        if (first == m_rows.end())
            refuse(0, "the file holds no numbers");
        while (first != m_rows.begin() && first[-1].number + 1 == first->number &&
               isFlawedRow(first[-1].text))
            --first;
        if (first == m_rows.begin() && first->text.starts_with(",0") && first + 1 != m_rows.end() &&
            first[1].text.starts_with("0,"))
            ++first; // the header that pandas gives to columns with no names
        const std::string_view hint = m_rows.front().text;
        if (first != m_rows.begin() && !first[-1].text.starts_with("sep="))
            m_header = first[-1].text;
        m_rows.erase(m_rows.begin(), first);
        m_separator = m_format.separator                             ? m_format.separator
                      : hint.starts_with("sep=") && hint.size() == 5 ? hint.back()
                                                                     : chooseSeparator();
        readRows();
        m_table.decimalComma = m_format.decimal ? m_format.decimal == ',' : usesDecimalComma();
        if (mayStartWithHeading())
            doubt(m_table.lines.front(), "this row was read as data; delete it if it is a heading, or else "
                                         "add a header row of names above it");
        return std::move(m_table);
    }

private:
    [[noreturn]] void refuse(int line, const std::string& message) const
    {
        fail(Cause::Usage, message, {m_fileName, line});
    }

    void doubt(int line, const std::string& message)
    {
        m_table.doubt = concat(m_fileName, ':', line, ": ", message);
    }

    /// Whole numbers above fractions may be a year above an empty row, or pandas' names for columns.
    bool mayStartWithHeading() const
    {
        const std::size_t width = m_table.width;
        if (!m_header.empty() || m_table.lines.size() < 2)
            return false;
        bool countsColumns = width > 1;
        for (std::size_t k = 0; k < width; ++k) {
            if (m_table.cells[k].find_first_not_of(digits) != none ||
                !contains(m_table.plainNumber(m_table.cells[width + k]), "."))
                return false;
            countsColumns = countsColumns && m_table.cells[k] == concat(k);
        }
        return countsColumns || (width == 1 && m_table.lines[1] > m_table.lines[0] + 1);
    }

    char chooseSeparator()
    {
        for (const char mark : {';', '\t', '|'}) {
            if (hasUnquoted(m_rows, mark))
                return mark;
        }
        if (hasUnquoted(m_rows, ','))
            return m_format.decimal == ',' ? (hasUnquoted(m_rows, ' ') && m_columns > 1 ? ' ' : ';')
                   : !m_format.decimal && isOneColumnWithCommas() ? ';'
                                                                  : ',';
        return hasUnquoted(m_rows, ' ') ? ' ' : ',';
    }

    /// "1,5" on every line is either one and a half, or a one and a five.
    bool isOneColumnWithCommas()
    {
        const auto couldBeThousands = [](const Line& row) { return couldGroup(trimmed(row.text), ','); };
        if (!m_floating && m_columns == 1 && !contains(m_header, ",") &&
            std::ranges::all_of(m_rows, couldBeThousands))
            doubt(
                m_rows[0].number,
                concat(
                    "'", trimmed(m_rows[0].text),
                    R"(' was read as several numbers; give separator = "," if that is right, or separator = ";" if the commas group thousands)"));
        if (!m_floating || m_columns > 1)
            return false;
        const Line* withComma = nullptr;
        bool someWithout = false, someUnlikeIntegers = false;
        for (const Line& row : m_rows) {
            const std::string_view text = trimmed(row.text);
            const std::size_t comma = text.find(',');
            if (comma == none) {
                someWithout = true;
                continue;
            }
            const std::string_view fraction =
                text.substr(comma + 1, text.find_first_of("eE", comma) - comma - 1);
            if (fraction.empty() || fraction.find_first_not_of(digits) != none || comma == 0 ||
                (contains(text, ".") && !couldGroup(text, '.')) || contains(text, "\""))
                return false;
            someUnlikeIntegers = someUnlikeIntegers || (fraction.size() > 1 && fraction.front() == '0');
            withComma = withComma ? withComma : &row;
        }
        if (contains(m_header, ","))
            return false;
        if (someWithout || someUnlikeIntegers || !withComma)
            return true;
        const std::string message = concat("'", trimmed(withComma->text),
                                           "' could be one number with a decimal comma, or two numbers");
        const char* keys = R"(give the buffer decimal = "," or separator = ",")";
        if (m_header.empty())
            refuse(withComma->number, concat(message, "; ", keys));
        doubt(withComma->number, concat(message, ", and was read as one; ", keys));
        return true;
    }

    /// Empty columns at the left, and one that numbers the rows, are not data.
    std::size_t columnsToSkip(const Cells& header) const
    {
        Cells cells;
        std::size_t skipped = none;
        for (std::size_t row = 0; row < m_rows.size() && skipped > 0; ++row) {
            splitCells(m_rows[row].text, m_separator, cells);
            skipped = std::min(
                skipped, static_cast<std::size_t>(std::ranges::find_if_not(cells, &std::string_view::empty) -
                                                  cells.begin()));
        }
        splitCells(m_rows.front().text, m_separator, cells);
        if (header.size() != cells.size() || header.size() <= skipped + m_columns)
            return skipped;
        const std::string name = lowered(header[skipped]);
        return skipped + ((name.empty() || name == "index" || name == "i") &&
                          (cells[skipped] == "0" || cells[skipped] == "1"));
    }

    void readRows()
    {
        Cells header, cells;
        splitCells(m_header, m_separator, header);
        const std::size_t skipped = columnsToSkip(header);
        m_table.firstColumn = skipped + 1;
        for (const Line& row : m_rows) {
            splitCells(row.text, m_separator, cells);
            const std::size_t width = cells.size() - std::min(skipped, cells.size());
            if (!m_table.lines.empty() && width != m_table.width && !startsWithValue(row.text))
                refuse(row.number, concat("'", trimmed(row.text).substr(0, 40), "' is not a row of numbers"));
            if (!m_table.lines.empty() && width != m_table.width)
                refuse(row.number, concat("this row has ", counted(width, "value"), ", and line ",
                                          m_table.lines.front(), " has ", m_table.width));
            m_table.width = width;
            m_table.lines.push_back(row.number);
            m_table.cells.insert(m_table.cells.end(), cells.end() - static_cast<std::ptrdiff_t>(width),
                                 cells.end());
        }
        if (header.size() == skipped + m_table.width)
            m_table.header.assign(header.begin() + static_cast<std::ptrdiff_t>(skipped), header.end());
    }

    bool usesDecimalComma()
    {
        const std::string_view* doubtful = nullptr;
        for (const std::string_view& cell : m_table.cells) {
            const std::size_t comma = cell.rfind(',');
            const std::size_t point = cell.rfind('.');
            if (comma == none && point == none)
                continue;
            if (comma != none && point != none)
                return comma > point;
            const char mark = comma == none ? '.' : ',';
            if (!couldGroup(cell, mark))
                return mark == ',';
            if (std::ranges::count(cell, mark) > 1)
                return mark == '.';
            doubtful = mark == ',' && !doubtful ? &cell : doubtful;
        }
        if (doubtful && m_floating)
            refuse(m_table.lines[static_cast<std::size_t>(doubtful - m_table.cells.data()) / m_table.width],
                   concat("the comma in '", *doubtful,
                          "' could mark decimals or thousands; give the buffer decimal = \",\" or decimal = "
                          "\".\""));
        // Semicolons come from the countries where a point groups thousands.
        const auto dotted =
            std::ranges::find_if(m_table.cells, [](std::string_view cell) { return contains(cell, "."); });
        if (m_separator == ';' && dotted != m_table.cells.end())
            doubt(
                m_table.lines[static_cast<std::size_t>(dotted - m_table.cells.begin()) / m_table.width],
                concat(
                    "the point in '", *dotted,
                    R"(' was read as a decimal point; give the buffer decimal = "." if it is one, or decimal = "," if it groups thousands)"));
        return false;
    }

    const std::string& m_fileName;
    std::size_t m_columns;
    bool m_floating;
    TableFormat m_format;
    std::vector<Line> m_rows;
    std::string_view m_header;
    char m_separator = ',';
    CsvTable m_table;
};

} // namespace

std::string CsvTable::plainNumber(std::string_view cell) const
{
    std::string text(cell);
    if (!decimalComma && cell.find_first_not_of("0123456789.+-eE") == none)
        return text;
    const char group = decimalComma ? '.' : ',';
    for (const std::string_view mark : groupMarks)
        text = replaced(text, mark, concat(group));
    if (text.find(group) != none && !couldGroup(text, group))
        return concat('\'', cell); // never a number
    std::erase(text, group);
    std::ranges::replace(text, ',', '.');
    return replaced(text, minusSign, "-");
}

CsvTable readCsvTable(std::string_view text, const std::string& fileName, std::size_t columns, bool real,
                      TableFormat format)
{
    return TableReader(fileName, columns, real, format).read(text);
}

} // namespace ks
