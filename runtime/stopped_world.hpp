#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/events.hpp"
#include "runtime/heap.hpp"
#include "runtime/tracer.hpp"

namespace gclab {

SpaceUsage total_of(std::span<const SpaceUsage> spaces);

/// Proof that no mutator runs, and what a collector needs of the runtime meanwhile. One of these is
/// one pause in the timeline, however many collections it holds.
class StoppedWorld {
 public:
  using RootVisitor = std::function<void(RootKind, std::span<Slot>)>;
  using SlotVisitor = std::function<void(Slot&)>;

  /// Stops the other threads and flushes every thread.
  StoppedWorld(Heap& heap, Thread& self, const Turn& turn, Cause cause, Bytes wanted = {});
  ~StoppedWorld();
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;

  Heap& heap() const { return heap_; }
  /// The thread that made the stop, and all of them.
  Thread& self() const { return self_; }
  std::span<Thread* const> threads() const { return heap_.threads_; }
  /// The size of the allocation that failed, or zero.
  Bytes wanted() const { return wanted_; }
  Clock::time_point requested_at() const { return stop_->requested_at(); }

  /// Ends the phase before and starts one.
  void phase(std::string_view name);
  Collection& record() { return record_; }
  const Collection& record() const { return record_; }

  /// The steps of a trace, in order; between them the collector calls StoppedTracer::close.
  void reach_roots(Tracer& tracer, CollectionKind kind);
  void process_references(StoppedTracer& tracer, CollectionKind kind);
  /// Both, for a collector that has no roots of its own.
  void trace_from_roots(StoppedTracer& tracer);

  void for_each_root(const RootVisitor& visit) const;
  /// The non-null slots that the runtime follows objects with but that are no roots and no fields.
  /// `visit` may change a slot, provided that no object has moved yet.
  void for_each_weak_slot(const SlotVisitor& visit) const;

  bool clears_soft_references() const { return clear_soft_references_; }
  /// As ReferenceProcessor::begin_collection says.
  void defer_references() { defers_references_ = true; }

  CollectionKind collect(CollectionKind kind, bool clear_soft_references);
  /// Gives a concurrent cycle the stop that it needs.
  void continue_cycle();

 private:
  void flush_threads();
  void end_phase();
  void record_outcome(CollectionKind done);
  /// After a full collection: whether the next should clear soft references.
  bool is_memory_tight() const;

  Heap& heap_;
  Thread& self_;
  std::optional<Stop> stop_;
  Bytes wanted_;
  CpuTime cpu_at_start_;
  std::optional<CollectionKind> strongest_kind_;
  bool clear_soft_references_ = false, defers_references_ = false;
  bool in_phase_ = false;
  Collection record_;
};

}  // namespace gclab
