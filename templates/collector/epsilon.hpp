#pragma once

// Allocates and never reclaims. runtime/collector.hpp lists all that a collector may override.

#include "collectors/parts/bump_space.hpp"
#include "runtime/stopped_world.hpp"

namespace gclab::custom {

class YourCollector : public Collector {
 public:
  static CollectorInfo info() {
    return {.name = "your-name",
            .summary = "Does not collect yet",
            .traits = {.reclaims = false, .reclaims_cycles = false}};
  }

  /// All of a collector's memory comes from `heap.memory()`, its tables too.
  YourCollector(Heap& heap, const Settings& /*options*/)
      : space_(heap.memory(), heap.memory().take_rest()) {}

  /// Each mutator thread has one, for allocation and barriers.
  struct Local : BumpLocal {
    Local(YourCollector& collector, Thread& /*thread*/) : BumpLocal(collector.space_) {}
  };

  /// Called with the world stopped, once the traits say that the collector reclaims.
  CollectionKind collect(StoppedWorld& /*world*/, CollectionKind /*kind*/) override {
    return CollectionKind::full;
  }

  /// For logs and plots.
  std::vector<SpaceUsage> usage() const override { return {space_.usage("heap")}; }

  /// For `check` and `--verify`.
  void for_each_object(const StoppedWorld& /*world*/, const ObjectVisitor& visit) override {
    for_each_object_in(space_.used(), visit);
  }

 private:
  BumpSpace space_;
};

}  // namespace gclab::custom
