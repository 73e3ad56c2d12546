#include "experiments/results/csv.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <map>
#include <sstream>

namespace gclab {

std::string csv_cell(std::string_view text) {
  const bool number = text.find_first_not_of("-.0123456789e") == std::string_view::npos;
  const bool formula = !number && text.find_first_of("=+-@\t\r") == 0;
  std::string cell = fmt::format("{}{}", formula ? "'" : "", text);
  if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
  std::ostringstream quoted;
  quoted << std::quoted(cell, '"', '"');
  return quoted.str();
}

std::string to_csv(std::span<const CsvRow> rows) {
  std::vector<std::string> header;
  std::map<std::string_view, std::size_t> positions;
  for (const CsvRow& row : rows) {
    for (const auto& [column, cell] : row) {
      if (positions.try_emplace(column, header.size()).second) header.push_back(csv_cell(column));
    }
  }

  std::string text = fmt::format("{}\n", fmt::join(header, ","));
  for (const CsvRow& row : rows) {
    std::vector<std::string> cells(header.size());
    for (const auto& [column, cell] : row) cells[positions[column]] = csv_cell(cell);
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace gclab
