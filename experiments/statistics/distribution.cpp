#include "experiments/statistics/distribution.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

namespace gclab {
namespace {

template <typename Event>
std::vector<Duration> durations_of(const std::vector<Event>& events, Duration Event::*field) {
  std::vector<Duration> durations;
  durations.reserve(events.size());
  std::ranges::transform(events, std::back_inserter(durations), field);
  return durations;
}

}  // namespace

Distribution::Distribution(std::vector<Duration> samples) {
  std::ranges::sort(samples);
  sorted_ = std::make_shared<const std::vector<Duration>>(std::move(samples));
}

Duration Distribution::total() const { return std::reduce(sorted_->begin(), sorted_->end()); }

Duration Distribution::max() const { return at(1); }

Duration Distribution::at(double fraction) const {
  if (sorted_->empty()) return {};
  const auto rank = static_cast<std::size_t>(static_cast<double>(count()) * fraction);
  return (*sorted_)[std::min(rank, count() - 1)];
}

std::optional<Duration> Distribution::percentile(double fraction) const {
  constexpr double rounding = 1e-6;  // 10 * (1 - 0.9) is just under 1.
  if (static_cast<double>(count()) * (1 - fraction) < 1 - rounding) return std::nullopt;
  return at(fraction);
}

std::vector<Duration> pause_lengths(const Timeline& timeline) {
  return durations_of(timeline.pauses, &Pause::length);
}

std::vector<Duration> stall_lengths(const Timeline& timeline) {
  return durations_of(timeline.stalls, &Stall::length);
}

std::vector<Duration> times_to_safepoint(const Timeline& timeline) {
  return durations_of(timeline.pauses, &Pause::time_to_safepoint);
}

std::vector<Duration> request_latencies(const Timeline& timeline) { return timeline.latencies; }

}  // namespace gclab
