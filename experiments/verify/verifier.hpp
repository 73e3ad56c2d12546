#pragma once

// What `--verify` checks at each collection. It knows nothing of the program, and of the collector
// only its traits:
//
//   before   the heap can be walked; no reference dangles; the collector's own invariants hold
//   after    the same; the reachable graph is as it was; the garbage that was promised is gone
//
// A fault ends the process; see fault.hpp.

#include <optional>

#include "experiments/verify/snapshot.hpp"
#include "runtime/heap.hpp"

namespace gclab {

class Verifier : public HeapObserver {
 public:
  /// Makes a heap with this configuration report here.
  void install(HeapConfig& config);

  void before_collection(StoppedWorld& world) override;
  void after_collection(StoppedWorld& world, CollectionKind done) override;
  void after_cycle_stop(StoppedWorld& world) override;
  /// The checks that need no collection, for a stop made by Heap::inspect.
  void check_now(const StoppedWorld& world) const;

  ObjectNamer name_of;

 private:
  std::optional<Snapshot> before_;
};

}  // namespace gclab
