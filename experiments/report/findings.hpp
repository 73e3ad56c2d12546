#pragma once

// The questions that the findings answer. Each function adds its sentences, and returns what
// supports them. `study` is of one folder.

#include <optional>

#include "experiments/report/sections.hpp"

namespace gclab::presentation {

struct Ranking {
  Figure figure;
  std::size_t cases = 0;
};

/// Who is fastest over all cases. Nothing if no case can be compared by time.
std::optional<Ranking> find_ranking(const Study& study, Findings& findings);

/// Who wins each case. The table has a row for each.
Table find_verdicts(const Study& study, Findings& findings);

/// Whether those with the shortest pauses have the lowest latency.
void find_latency_causes(const Study& study, Findings& findings);

}  // namespace gclab::presentation
