#pragma once

// A timeline's events as points, with time in seconds. A long run has more than can be drawn, and
// sampling would lose the rare extremes that matter most, so those are what is kept.

#include <cstddef>
#include <vector>

#include "experiments/figures/figure.hpp"
#include "runtime/events.hpp"

namespace gclab::presentation {

constexpr double milliseconds(Duration duration) { return seconds(duration) * 1000; }
constexpr double mebibytes(Bytes size) { return static_cast<double>(size.count) / (1 << 20); }

/// Lengths in milliseconds. Of more than `limit` events, these keep the `limit / 10` longest, and
/// the longest in each of as many equal stretches of the run as the limit then allows.
std::vector<Point> pause_points(const Timeline& timeline, std::size_t limit);
std::vector<Point> stall_points(const Timeline& timeline, std::size_t limit);

/// In MiB. Of more than `limit` samples, this keeps the lowest and the highest in each stretch.
std::vector<Point> occupancy_points(const Timeline& timeline, std::size_t limit);

}  // namespace gclab::presentation
