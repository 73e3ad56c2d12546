#include "experiments/results/lag_distribution.hpp"

#include <utility>
#include <vector>

namespace gclab {
namespace {

constexpr Duration never = Duration::max();

std::optional<Duration> unless_never(std::optional<Duration> lag) {
  return lag == never ? std::nullopt : lag;
}

}  // namespace

LagDistribution::LagDistribution(std::span<const Lag> lags) {
  std::vector<Duration> times;
  std::vector<Duration> allocated;
  for (const Lag& lag : lags) {
    times.push_back(lag.outlived_run ? never : lag.time);
    allocated.push_back(lag.outlived_run ? never : Duration{lag.allocated.count});
    if (lag.outlived_run) ++outliving_;
  }
  times_ = Distribution{std::move(times)};
  allocated_ = Distribution{std::move(allocated)};
}

double LagDistribution::share_outliving_run() const {
  return static_cast<double>(outliving_) / static_cast<double>(count());
}

std::optional<Duration> LagDistribution::time(double fraction) const {
  return unless_never(times_.percentile(fraction));
}

std::optional<Bytes> LagDistribution::allocated(double fraction) const {
  const std::optional<Duration> ticks = unless_never(allocated_.percentile(fraction));
  return ticks ? std::optional{Bytes{static_cast<std::uint64_t>(ticks->count())}} : std::nullopt;
}

}  // namespace gclab
