#pragma once

// Figures of one metric against one swept condition or setting, with a panel for each case.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "experiments/report/metrics.hpp"
#include "experiments/report/page.hpp"

namespace gclab::presentation {

inline constexpr std::string_view sweep_note =
    "Means carry 95% confidence intervals; percentiles and maxima are over all invocations. "
    "A cross at the top marks a collector that ran out of memory, crashed or timed out.";

/// A cell's place in a sweep.
struct Stop {
  std::string value;
  std::string series;
  const Case* where = nullptr;
  const Cell* cell = nullptr;
};

/// Cells that differ only in their system and along one axis.
struct SweepPanel {
  std::string title;
  std::vector<Stop> stops;

  bool serves_requests() const;
};

std::vector<SweepPanel> sweep_along(const Study& study, const std::string& axis);

/// One sweep, with a panel for the first of `shown` and for each other that has a value above zero.
Figure overview_figure(std::string name, const SweepPanel& sweep, const std::string& axis,
                       std::initializer_list<const Metric*> shown);

void add_sweep_figures(Page& page, std::span<const SweepPanel> sweeps, const std::string& axis,
                       const Metric& metric, bool is_folded);

}  // namespace gclab::presentation
