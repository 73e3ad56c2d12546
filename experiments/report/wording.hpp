#pragma once

// Numbers and lists as the page prints them.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "experiments/statistics/estimate.hpp"
#include "runtime/units.hpp"

namespace gclab {

inline const std::string no_value = "–";

/// Three significant digits, and no exponent.
std::string number_text(double value);

/// `1.23 ± 0.04`.
std::string estimate_text(const std::optional<Estimate>& estimate);

/// `1.23× (1.10 to 1.37)`.
std::string ratio_text(const Estimate& ratio);

/// In milliseconds, without the unit.
std::string milliseconds_text(std::optional<Duration> time);

/// `1 case`, `2 cases`.
std::string counted(std::size_t count, std::string_view noun);

/// `a, b and c`; a long list ends in `and 7 more`.
std::string listed(std::span<const std::string> items);

}  // namespace gclab
