#include "experiments/report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "experiments/figures/thinning.hpp"

namespace gclab {
namespace {

int decimals_for(double value) {
  if (!std::isnormal(value)) return 0;
  return std::clamp(2 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 0, 6);
}

}  // namespace

std::string number_text(double value) { return fmt::format("{:.{}f}", value, decimals_for(value)); }

std::string estimate_text(const std::optional<Estimate>& estimate) {
  if (!estimate) return no_value;
  const auto& [value, interval] = *estimate;
  if (!interval || interval->high == value) return number_text(value);
  return fmt::format("{} ± {:.{}f}", number_text(value), interval->high - value,
                     decimals_for(value));
}

std::string ratio_text(const Estimate& ratio) {
  const std::string value = number_text(ratio.value) + "×";
  if (!ratio.interval) return value;
  return fmt::format("{} ({} to {})", value, number_text(ratio.interval->low),
                     number_text(ratio.interval->high));
}

std::string milliseconds_text(std::optional<Duration> time) {
  return time && *time > Duration{} ? number_text(milliseconds(*time)) : no_value;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(std::span<const std::string> items) {
  constexpr std::size_t most = 6;
  if (items.size() < 2) return items.empty() ? "" : items.front();
  if (items.size() > most) {
    return fmt::format("{} and {} more", fmt::join(items.first(most - 1), ", "),
                       items.size() - most + 1);
  }
  return fmt::format("{} and {}", fmt::join(items.first(items.size() - 1), ", "), items.back());
}

}  // namespace gclab
