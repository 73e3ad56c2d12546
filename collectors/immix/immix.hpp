#pragma once

// Immix (Blackburn and McKinley, PLDI 2008): marking in place, on a heap of blocks and lines.
//
// Fragmentation is measured by its effect: how much of the memory that was not live the mutators
// managed to allocate before the next collection. As that share falls, a collection first evacuates
// the emptiest blocks while it marks, and then slides the whole heap instead. So fragmentation
// costs time, but never causes an out-of-memory.

#include "collectors/parts/immix_allocator.hpp"
#include "collectors/parts/immix_collector.hpp"
#include "collectors/parts/line_marking.hpp"
#include "collectors/parts/trace.hpp"

namespace gclab {

class Immix : public ImmixCollector {
 public:
  static CollectorInfo info() {
    return {.name = "immix",
            .summary = "Parallel marking on blocks and lines, with opportunistic evacuation",
            .traits = {.moves = true}};
  }

  Immix(Heap& heap, const Settings& options);

  struct Local : ImmixLocal {
    Local(Immix& collector, Thread& /*thread*/) : ImmixLocal(collector.space_) {}
  };

  CollectionKind collect(StoppedWorld& world, CollectionKind kind) override;

  void verify(const StoppedWorld& world) override;
  Counters counters() const override;

 protected:
  /// What a collection learnt.
  struct Census {
    Bytes allocated;  ///< Since the collection before.
    Bytes young_survivors;
    /// If so, no object is marked, though all lines under objects are.
    bool compacted = false;
  };

  Census collect_full(StoppedWorld& world);
  /// Marks only unmarked objects, and frees none that is marked. `close` must close the trace, from
  /// every marked object that may point at an unmarked one.
  Census collect_unmarked(StoppedWorld& world, const std::function<void(SourceTracer&)>& close);

  bool is_marked(ObjectRef object) const { return (object.header().word & mark_) != 0; }

 private:
  enum class Fragmentation : std::uint8_t { low, high, severe };

  Census begin_collection(StoppedWorld& world);
  template <bool Evacuates>
  void mark(StoppedWorld& world, MarkingTotals& totals);
  void sweep(StoppedWorld& world);
  void compact(StoppedWorld& world);

  /// Alternates between two bits, which unmarks every object at the start of a full collection.
  std::uint64_t mark_ = 0x40;
  Bytes allocated_before_;
  /// The share of the used lines that was live at the last collection.
  double density_ = 1;
  Fragmentation fragmentation_ = Fragmentation::low;
  std::uint64_t evacuated_bytes_ = 0;
  std::uint64_t evacuation_failures_ = 0;
  std::uint64_t compactions_ = 0;
};

}  // namespace gclab
