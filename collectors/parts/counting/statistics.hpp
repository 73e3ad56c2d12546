#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <utility>

#include "runtime/collector.hpp"

namespace gclab {

/// What every counting collector reports; docs/counting.md defines each.
struct CountingWork {
  std::uint64_t objects = 0;
  std::uint64_t increments = 0;
  std::uint64_t decrements = 0;
  std::uint64_t atomic_operations = 0;
  std::uint64_t logged_slots = 0;
  std::uint64_t candidates = 0;
  std::uint64_t cycle_detections = 0;
  std::uint64_t cycle_visits = 0;
  std::uint64_t bytes_allocated = 0;
  std::uint64_t bytes_freed_by_counts = 0;
  std::uint64_t bytes_freed_by_trial_deletion = 0;
  std::uint64_t bytes_freed_by_backup_trace = 0;
  std::uint64_t bytes_freed_young = 0;

  Bytes unreclaimed() const {
    return {bytes_allocated - bytes_freed_by_counts - bytes_freed_by_trial_deletion -
            bytes_freed_by_backup_trace - bytes_freed_young};
  }
};

/// The sum over all threads.
class CountingTotals {
 public:
  /// Leaves `work` at zero.
  void take(CountingWork& work) {
    const std::lock_guard lock{mutex_};
    for (const auto& [name, field] : fields) sum_.*field += std::exchange(work.*field, 0);
  }

  CountingWork sum() const {
    const std::lock_guard lock{mutex_};
    return sum_;
  }

  Counters counters() const {
    const CountingWork work = sum();
    Counters counters;
    for (const auto& [name, field] : fields) counters[name] = work.*field;
    return counters;
  }

 private:
  static constexpr auto fields =
      std::to_array<std::pair<const char*, std::uint64_t CountingWork::*>>({
          {"objects", &CountingWork::objects},
          {"increments", &CountingWork::increments},
          {"decrements", &CountingWork::decrements},
          {"atomic_operations", &CountingWork::atomic_operations},
          {"logged_slots", &CountingWork::logged_slots},
          {"candidates", &CountingWork::candidates},
          {"cycle_detections", &CountingWork::cycle_detections},
          {"cycle_visits", &CountingWork::cycle_visits},
          {"bytes_allocated", &CountingWork::bytes_allocated},
          {"bytes_freed_by_counts", &CountingWork::bytes_freed_by_counts},
          {"bytes_freed_by_trial_deletion", &CountingWork::bytes_freed_by_trial_deletion},
          {"bytes_freed_by_backup_trace", &CountingWork::bytes_freed_by_backup_trace},
          {"bytes_freed_young", &CountingWork::bytes_freed_young},
      });

  mutable std::mutex mutex_;
  CountingWork sum_;
};

}  // namespace gclab
