#pragma once

#include <algorithm>

#include "runtime/units.hpp"

namespace gclab {

/// Decides how much `rc-immix` allocates between stops, and when it traces instead of counting.
/// `room` is always the free lines after a stop.
class RcImmixPacer {
 public:
  explicit RcImmixPacer(Bytes capacity) : room_after_trace_(capacity), allowance_(capacity / 2) {}

  Bytes allowance() const { return allowance_; }
  bool trace_is_due() const { return trace_is_due_; }
  /// Whether an allocation failed long before the allowance was spent: the holes are too small.
  bool is_starved(Bytes allocated) const { return allocated * 4 < allowance_; }

  /// `pending` is what the lazy decrements are expected to free by the next stop.
  void after_counting(Bytes room, Bytes pending, Bytes allocated, Bytes survivors) {
    // Cycles, stuck counts and fragmentation all show as room that does not come back.
    trace_is_due_ = (room + pending) * 3 < room_after_trace_;
    set_allowance(room, pending, allocated, survivors);
  }

  void after_trace(Bytes room, Bytes allocated, Bytes survivors) {
    trace_is_due_ = false;
    room_after_trace_ = room;
    set_allowance(room, {}, allocated, survivors);
  }

 private:
  /// What decrements free is usable one stop later. So the mutators get as much as leaves them the
  /// same again after the next stop, if as large a share survives.
  void set_allowance(Bytes room, Bytes pending, Bytes allocated, Bytes survivors) {
    const double survival =
        static_cast<double>(survivors.count) / static_cast<double>(allocated.count + 1);
    const double steady = static_cast<double>((room + pending).count) / (1 + survival);
    allowance_ = std::min(room, Bytes{static_cast<std::uint64_t>(steady)});
  }

  Bytes room_after_trace_;
  Bytes allowance_;
  bool trace_is_due_ = false;
};

}  // namespace gclab
