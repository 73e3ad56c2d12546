#pragma once

// The backup trace that runs beside the mutators, as in LXR. It marks a snapshot of the counted
// objects, and needs no barrier of its own on stores: the slot log already holds each slot's value
// from the last stop. Objects that are first counted meanwhile are marked as they are counted.
//
// Invariant: from the end of the snapshot's decrements to the end of the trace, no count is taken
// away, so no object that the trace may scan is freed.

#include <atomic>
#include <mutex>
#include <optional>
#include <span>

#include "collectors/parts/concurrent/concurrent_trace.hpp"
#include "collectors/rc_immix/increments.hpp"
#include "runtime/stopped_world.hpp"

namespace gclab {

class BackupTrace {
 public:
  /// Takes a byte for each line.
  explicit BackupTrace(Heap& heap);

  /// These two change only in stops.
  bool is_active() const { return trace_.has_value(); }
  const TraceMarks& marks() const { return marks_; }

  /// Any running thread: these were in the snapshot, and may no longer be found.
  void keep(std::span<const ObjectRef> objects);

  /// In a stop, once all that is reachable is counted.
  void take_snapshot(StoppedWorld& world, CountParity parity);
  /// Marks until little is left, and then asks for the stop that ends the trace.
  Steps mark();
  /// In a stop, after its increments. Marks the rest, decides about references, and frees the lines
  /// on which nothing is marked. Returns the bytes of the objects that it has marked itself.
  Bytes finish(StoppedWorld& world, LineCounts& counts);
  void abandon(StoppedWorld& world);
  /// The objects that the last trace marked.
  std::uint64_t visits() const { return visits_; }

 private:
  class Policy;

  Steps mark_kept();
  Steps mark_the_rest(bool clear_soft_references);
  void end();

  Heap& heap_;
  std::span<LineTable::Line> line_bytes_;
  TraceMarks marks_;
  std::atomic<std::uint64_t> marked_{0}, visits_{0};
  std::optional<ConcurrentTrace> trace_;

  std::mutex mutex_;
  WorkList kept_;
};

}  // namespace gclab
