#pragma once

// Immix, made generational by sticky marks (Demers et al., POPL 1990). A young collection leaves
// the marks of the last one in place: a marked object is old, and is neither traced nor freed.
//
// Invariant: while `logging_` is on, the barrier remembers every slot of a marked object that
// points at an unmarked one. It goes on only at the end of a full collection, when all objects are
// marked.

#include "collectors/immix/immix.hpp"
#include "collectors/parts/logging_barriers.hpp"
#include "collectors/sticky_immix/young_policy.hpp"

namespace gclab {

/// A base of its own, so that the barrier takes its tables before Immix takes the rest of the heap.
struct StickyBarrier {
  FieldLogging barrier;
};

class StickyImmix : private StickyBarrier, public Immix {
 public:
  static CollectorInfo info() {
    return {.name = "sticky-immix",
            .summary = "Immix with young collections by sticky marks, for as long as they pay",
            .traits = {.moves = true, .generational = true},
            .options = {
                Setting::choice("adaptive", {"on", "off"},
                                "Stop young collections and their barrier while they do not pay")}};
  }

  StickyImmix(Heap& heap, const Settings& options);

  class Local : public WithWriteBarrier<Local, Immix::Local> {
   public:
    Local(StickyImmix& collector, Thread& thread)
        : WithWriteBarrier(collector, thread), collector_(collector), barrier_(collector.barrier) {}

    [[gnu::always_inline]] bool hits_barrier(ObjectRef holder, ObjectRef /*value*/) const override {
      return collector_.logging_ && is_old(holder);
    }
    [[gnu::noinline]] void record(ObjectRef holder, Slot& slot, ObjectRef value) {
      if (value && !is_old(value)) barrier_.record(holder, slot);
    }

    void flush() override {
      Immix::Local::flush();
      barrier_.flush();
    }

   private:
    /// Mutators only read marks, and only collections write them.
    static bool is_old(ObjectRef object) {
      return (object.private_header().word & header_bits::mark) != 0;
    }

    const StickyImmix& collector_;
    FieldLogging::Local barrier_;
  };

  CollectionKind collect(StoppedWorld& world, CollectionKind kind) override;

  void verify(const StoppedWorld& world) override;
  std::string space_of(ObjectRef object) const override {
    return is_marked(object) ? "old" : "eden";
  }
  Counters counters() const override;

 private:
  YoungPolicy policy_;
  bool logging_ = true;
};

}  // namespace gclab
