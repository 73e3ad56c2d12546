#pragma once

// Semispace copying (Fenichel and Yochelson, CACM 1969), in parallel. Mutators fill one half of the
// heap, and a collection copies what is reachable to the other. Its cost follows the live objects
// alone, and its price is half the heap.
//
// Invariant: the copies always fit. Mutators stop short of the end of their half by as much as the
// workers' buffers can waste.

#include "collectors/parts/bump_space.hpp"
#include "runtime/heap.hpp"

namespace gclab {

class MarkCopy : public Collector {
 public:
  static CollectorInfo info() {
    return {.name = "mark-copy",
            .summary = "Parallel copying between two halves of the heap",
            .traits = {.moves = true}};
  }

  MarkCopy(Heap& heap, const Settings& options);

  struct Local : BumpLocal {
    Local(MarkCopy& collector, Thread& /*thread*/) : BumpLocal(collector.space_) {}
  };
  class Copier;

  CollectionKind collect(StoppedWorld& world, CollectionKind kind) override;

  std::vector<SpaceUsage> usage() const override { return {space_.usage("heap")}; }

  void for_each_object(const StoppedWorld& /*world*/, const ObjectVisitor& visit) override {
    for_each_object_in(space_.used(), visit);
  }

 private:
  Range without_reserve(Range half) const;

  Range current_, other_;
  Bytes copy_buffer_size_;
  Bytes reserve_;
  BumpSpace space_;
};

}  // namespace gclab
