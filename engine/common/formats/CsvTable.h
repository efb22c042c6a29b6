// Finds the block of numbers in a CSV text, as spreadsheets and people save one.
#pragma once

#include "engine/common/formats/DataFile.h"

#include <string>
#include <string_view>
#include <vector>

namespace ks {

/// Its cells point into the text that it was read from.
struct CsvTable {
    std::vector<std::string_view> header; ///< Empty, or a name for each column.
    std::vector<std::string_view> cells;  ///< Row after row.
    std::vector<int> lines;               ///< Of each row, from 1.
    std::size_t width = 0;
    std::size_t firstColumn = 1; ///< The column of the file that a row starts in, from 1.
    bool decimalComma = false;
    std::string doubt; ///< As in DataArray.

    /// The cell as C spells a number: with a decimal point, and no grouping.
    std::string plainNumber(std::string_view cell) const;
};

/// Skips titles, comments, empty rows and columns, and a column that numbers the rows. Fails, naming the
/// line, where rows differ in length or a comma could mean two things. `columns` (of one element) and `real`
/// (whether it holds fractions) settle what they can of that.
CsvTable readCsvTable(std::string_view text, const std::string& fileName, std::size_t columns, bool real,
                      TableFormat format);

} // namespace ks
