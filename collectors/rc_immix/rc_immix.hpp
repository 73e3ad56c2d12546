#pragma once

// `refcount-deferred`, and one idea more: memory is freed by the line and not by the object, so a
// young object that dies is never counted, listed or visited (Shahriyar et al., OOPSLA 2013; Zhao,
// Blackburn and McKinley, PLDI 2022).
//
// A stop does the increments (increments.hpp). The decrements follow on a thread of their own while
// the mutators run: they reach only counts, which mutators ignore, and objects that were dead at
// the stop. A backup trace recounts from nothing, which takes cycles and stuck counts, and slides
// the heap if it is too fragmented.

#include <mutex>
#include <thread>
#include <vector>

#include "collectors/parts/counting/slot_log.hpp"
#include "collectors/parts/immix_allocator.hpp"
#include "collectors/parts/sliding_compactor.hpp"
#include "collectors/rc_immix/increments.hpp"
#include "collectors/rc_immix/pacer.hpp"

namespace gclab {

class RcImmix : public Collector {
 public:
  static CollectorInfo info() {
    return {.name = "rc-immix",
            .summary = "Coalesced counts on blocks and lines, lazy decrements and a backup trace",
            .traits = {.moves = true},
            .options = {Setting::choice("decrements", {"lazy", "eager"},
                                        "On a thread beside the mutators, or in the stop")}};
  }

  RcImmix(Heap& heap, const Settings& options);

  class Local : public ImmixLocal {
   public:
    Local(RcImmix& collector, Thread& thread)
        : ImmixLocal(collector.space_), collector_(collector), barrier_(collector.log_, thread) {}

    Address allocate_slow(Bytes size) override {
      return collector_.space_.used() > collector_.stop_at_ ? Address{}
                                                            : ImmixLocal::allocate_slow(size);
    }
    [[gnu::always_inline]] void store(ObjectRef holder, Slot& slot, ObjectRef value) override {
      barrier_.before_store(holder, slot);
      slot.store(value);
    }
    bool compare_and_swap(ObjectRef holder, Slot& slot, ObjectRef expected,
                          ObjectRef value) override {
      barrier_.before_store(holder, slot);
      return slot.compare_and_swap(expected, value);
    }
    void flush() override;

   private:
    RcImmix& collector_;
    SlotLog::Local barrier_;
  };

  /// Says `young` if it has only counted.
  CollectionKind collect(StoppedWorld& world, CollectionKind kind) override;

  std::vector<SpaceUsage> usage() const override { return {space_.usage()}; }
  void for_each_object(const StoppedWorld& world, const ObjectVisitor& visit) override;
  Bytes object_bytes(const StoppedWorld& world) override;
  void verify(const StoppedWorld& world) override;
  Counters counters() const override { return totals_.counters(); }
  std::vector<std::uint8_t> heap_map() const override { return space_.heap_map(); }

 private:
  struct Decrements;
  using Targets = std::vector<std::vector<ObjectRef>>;

  void count_changes(StoppedWorld& world, Bytes allocated);
  void trace_as_backup(StoppedWorld& world, Bytes allocated);
  void compact(StoppedWorld& world);
  /// Counts from the roots, the weak slots and `pages`, and decides nothing about references.
  IncrementTotals increment(StoppedWorld& world, const SlotLog::Pages& pages);
  void decrement(const Targets& targets);
  void await_decrements();

  SlotLog::Pages take_log();
  void void_all_counts();
  void forget_uncounted_objects();
  void sweep(StoppedWorld& world);
  Bytes room() const { return space_.range().size() - space_.used(); }

  Heap& heap_;
  const bool is_lazy_;
  Executor one_worker_;
  SlotLog log_;
  LineCounts lines_;
  SlidingCompactor compactor_;
  ImmixSpace space_;
  RcImmixPacer pacer_;
  /// Written only in a stop.
  Bytes stop_at_;
  CountParity parity_;
  std::vector<ObjectRef> rooted_;
  Bytes allocated_before_;
  CountingWork work_;
  CountingTotals totals_;

  std::mutex mutex_;
  SlotLog::Pages pages_;

  /// While it runs, the counts of objects and lines and these two belong to `decrementer_`.
  Bytes counted_bytes_, last_freed_;
  std::jthread decrementer_;
};

}  // namespace gclab
