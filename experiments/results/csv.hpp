#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gclab {

/// Pairs of a column's name and a cell.
using CsvRow = std::vector<std::pair<std::string, std::string>>;

/// Quoted as RFC 4180 asks. Text that a spreadsheet would run as a formula gets an apostrophe.
std::string csv_cell(std::string_view text);

/// A header with every column of any row, in the order first seen, and then the rows.
std::string to_csv(std::span<const CsvRow> rows);

}  // namespace gclab
