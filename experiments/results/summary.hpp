#pragma once

// The figures of one iteration, flat: for programs and for spreadsheets.

#include <string>

#include "experiments/results/invocation.hpp"

namespace gclab {

/// One JSON object, without the newline: what `--json` prints. See docs/results.md.
std::string to_json_line(const Configuration& configuration, const Iteration& iteration);

}  // namespace gclab
