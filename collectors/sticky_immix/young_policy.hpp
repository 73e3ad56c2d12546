#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/units.hpp"

namespace gclab {

/// Decides between young and full collections by the work that each does for a byte of room. Work
/// is counted in bytes traced, so the decisions do not depend on a clock.
class YoungPolicy {
 public:
  YoungPolicy(Bytes capacity, bool adaptive)
      : capacity_(number(capacity)), room_after_full_(capacity_), adaptive_(adaptive) {}

  /// While this is false the barrier is off, and only a full collection can turn it on again.
  bool uses_young_collections() const { return young_pays_ || !adaptive_; }
  bool is_time_for_full() const { return time_for_full_; }

  void after_young(Bytes allocated, Bytes survivors, std::uint64_t remembered, Bytes room) {
    barrier_work_ = static_cast<double>(remembered) * work_of_entry / (number(allocated) + 1);
    const double work = number(survivors) + barrier_work_ * number(allocated);
    cycle_work_ += work;
    cycle_allocated_ += number(allocated);
    // Dead old objects eat into the room. Once the next young collection would do more work for a
    // byte than this whole cycle has on average, it is cheaper to start a new cycle.
    time_for_full_ =
        work * cycle_allocated_ > cycle_work_ * number(room) || number(room) * 4 < room_after_full_;
  }

  /// For a young collection that could not be done, because the barrier's log overflowed.
  void after_overflow() { barrier_work_ = std::max(barrier_work_, 1.0); }

  void after_full(Bytes allocated, Bytes young_survivors, Bytes live) {
    room_after_full_ = capacity_ - number(live);
    // What a young collection would do with all that room, at the survival just seen.
    const double survivors = number(young_survivors);
    const double young_work = survivors + barrier_work_ * number(allocated);
    const double young_room = room_after_full_ - std::min(survivors, room_after_full_);
    young_pays_ = young_work * room_after_full_ < margin * number(live) * young_room;
    // Barrier traffic cannot be seen while the barrier is off, so it is forgotten by degrees.
    barrier_work_ *= 0.9;
    cycle_work_ = number(live);
    cycle_allocated_ = 0;
    time_for_full_ = false;
  }

 private:
  /// Logging a slot and scanning it later each miss the cache, which tracing this much would too.
  static constexpr double work_of_entry = 128;
  /// Young collections must look this much cheaper, since they also keep what dead objects point
  /// at.
  static constexpr double margin = 0.8;

  static double number(Bytes bytes) { return static_cast<double>(bytes.count); }

  double capacity_;
  double room_after_full_;
  /// For each byte allocated.
  double barrier_work_ = 0;
  /// Since the start of the last full collection.
  double cycle_work_ = 0, cycle_allocated_ = 0;
  bool adaptive_;
  bool young_pays_ = true;
  bool time_for_full_ = false;
};

}  // namespace gclab
