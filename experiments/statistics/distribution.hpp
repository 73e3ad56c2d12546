#pragma once

// Percentiles, taken from every sample and never averaged.

#include <memory>
#include <optional>
#include <vector>

#include "runtime/events.hpp"

namespace gclab {

/// Copies share the samples, of which a suite can have a hundred million.
class Distribution {
 public:
  Distribution() : Distribution(std::vector<Duration>{}) {}
  explicit Distribution(std::vector<Duration> samples);

  std::size_t count() const { return sorted_->size(); }
  /// These two are zero when there are no samples.
  Duration total() const;
  Duration max() const;

  /// The sample of rank floor(count * fraction), counted from 0, whatever the count; zero when
  /// there are no samples. This is the rule of the Java workloads, so their latencies compare with
  /// ours.
  Duration at(double fraction) const;

  /// `at(fraction)`, if there are enough samples for one to lie in the tail: the 99th percentile
  /// (0.99) needs 100.
  std::optional<Duration> percentile(double fraction) const;

 private:
  std::shared_ptr<const std::vector<Duration>> sorted_;
};

/// The samples of one timeline, for a Distribution of one run or of several pooled.
std::vector<Duration> pause_lengths(const Timeline& timeline);
std::vector<Duration> stall_lengths(const Timeline& timeline);
std::vector<Duration> times_to_safepoint(const Timeline& timeline);
std::vector<Duration> request_latencies(const Timeline& timeline);

}  // namespace gclab
