#pragma once

#include <string>
#include <vector>

#include "experiments/report/page.hpp"
#include "experiments/report/study.hpp"

namespace gclab::presentation {

using TableRow = std::vector<std::string>;

/// A row for each cell for which `describe(case, cell)` gives any values.
template <typename Describe>
Table cell_table(const Study& study, const TableRow& columns, Describe describe) {
  Table table{{"case", "collector"}, 2};
  table.header.insert(table.header.end(), columns.begin(), columns.end());
  for (const Case& one : study.cases) {
    for (const Cell& cell : one.cells) {
      TableRow row = describe(one, cell);
      if (row.empty()) continue;
      row.insert(row.begin(), {one.name, cell.subject.name});
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

}  // namespace gclab::presentation
