#pragma once

// The figures of one iteration, flat: for programs and for spreadsheets. See docs/results.md.

#include <string>

#include "experiments/results/csv.hpp"
#include "experiments/results/invocation.hpp"

namespace gclab {

/// One JSON object, without the newline: what `--json` prints.
std::string to_json_line(const Invocation& invocation);

/// A row of results.csv.
CsvRow to_csv_row(const Invocation& invocation);

}  // namespace gclab
