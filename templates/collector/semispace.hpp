#pragma once

// A semispace collector on one thread (Cheney, 1970), written out for you to change.
// runtime/collector.hpp lists all that a collector may override, and collectors/parts/ has spaces,
// barriers and a parallel trace to build with.

#include <utility>

#include "collectors/parts/bump_space.hpp"
#include "collectors/parts/forwarding.hpp"
#include "runtime/stopped_world.hpp"

namespace gclab::custom {

class YourCollector : public Collector {
 public:
  static CollectorInfo info() {
    return {.name = "your-name",
            .summary = "Copies what is live into the other half of the heap",
            .traits = {.moves = true}};
  }

  YourCollector(Heap& heap, const Settings& /*options*/)
      : memory_(heap.memory()),
        reserve_(memory_.take((memory_.remaining() / 2).round_down(64_B))),
        space_(memory_, memory_.take(reserve_.size())) {}

  /// Each mutator thread has one. Override `load` or `store` here to add a barrier.
  struct Local : BumpLocal {
    Local(YourCollector& collector, Thread& /*thread*/) : BumpLocal(collector.space_) {}
  };

  CollectionKind collect(StoppedWorld& world, CollectionKind /*kind*/) override {
    const Range from = space_.used();
    const Range to = std::exchange(reserve_, space_.range());
    memory_.unpoison(to);
    Copying copying{from, to.begin};
    world.trace_from_roots(copying);
    space_.reset(to, copying.top());
    memory_.poison(from);  // So that `check` notices a reference that was left behind.
    return CollectionKind::full;
  }

  std::vector<SpaceUsage> usage() const override { return {space_.usage("semispace")}; }

  void for_each_object(const StoppedWorld& /*world*/, const ObjectVisitor& visit) override {
    for_each_object_in(space_.used(), visit);
  }

 private:
  /// The copies from `scanned_` to `top_` are the queue of objects that still point at originals.
  class Copying final : public StoppedTracer {
   public:
    Copying(Range from, Address to) : from_(from), scanned_(to), top_(to) {}

    Address top() const { return top_; }

    void reach(std::span<Slot> slots) override {
      for (Slot& slot : slots) forward(slot);
    }
    void close() override {
      scan([](ObjectRef /*original*/) {});
    }
    void close_observed(const Observer& on_reached) override { scan(on_reached); }

    ObjectRef survivor(ObjectRef object) const override {
      if (!from_.contains(object.address())) return object;
      return is_forwarded(object.header()) ? forwardee(object.header()) : ObjectRef{};
    }

   private:
    /// Points the slot at its target's copy, and says whether it had to make that copy.
    bool forward(Slot& slot) {
      const ObjectRef original = slot.get();
      if (!from_.contains(original.address())) return false;
      const Header header = original.private_header();
      if (is_forwarded(header)) {
        slot.set(forwardee(header));
        return false;
      }
      const Bytes size = original.size();
      slot.set(copy_and_forward</*Shared=*/false>(original, header, size, top_, 0));
      top_ += size;
      return true;
    }

    void scan(const auto& on_reached) {
      while (scanned_ < top_) {
        const ObjectRef copy = ObjectRef::at(scanned_);
        scanned_ += copy.size();
        copy.for_each_slot([&](Slot& slot) {
          const ObjectRef original = slot.get();
          if (forward(slot)) on_reached(original);
        });
      }
    }

    Range from_;
    Address scanned_, top_;
  };

  HeapMemory& memory_;
  Range reserve_;
  BumpSpace space_;
};

}  // namespace gclab::custom
