#pragma once

// The smallest collector: it allocates and never reclaims. It is the zero line of a comparison, and
// the place to start a collector of your own.

#include "collectors/parts/bump_space.hpp"
#include "runtime/heap.hpp"

namespace gclab {

class Epsilon : public Collector {
 public:
  static CollectorInfo info() {
    return {.name = "epsilon",
            .summary = "Never collects",
            .traits = {.reclaims = false, .reclaims_cycles = false}};
  }

  Epsilon(Heap& heap, const Settings& /*options*/)
      : space_(heap.memory(), heap.memory().take_rest()) {}

  struct Local : BumpLocal {
    Local(Epsilon& collector, Thread& /*thread*/) : BumpLocal(collector.space_) {}
  };

  /// Never called while `reclaims` is false.
  CollectionKind collect(StoppedWorld& /*world*/, CollectionKind /*kind*/) override {
    return CollectionKind::full;
  }

  std::vector<SpaceUsage> usage() const override { return {space_.usage("heap")}; }

  void for_each_object(const StoppedWorld& /*world*/, const ObjectVisitor& visit) override {
    for_each_object_in(space_.used(), visit);
  }

 private:
  BumpSpace space_;
};

}  // namespace gclab
