#include "collectors/sticky_immix/sticky_immix.hpp"

namespace gclab {

StickyImmix::StickyImmix(Heap& heap, const Settings& options)
    : StickyBarrier{FieldLogging{heap.memory()}},
      Immix(heap, options),
      policy_(space_.range().size(), options.choice("adaptive") == "on") {}

CollectionKind StickyImmix::collect(StoppedWorld& world, CollectionKind kind) {
  // A collection that was asked for, with the heap not full, says little about the next.
  const bool heap_is_full = world.wanted() != Bytes{};
  if (kind == CollectionKind::young && logging_ && barrier.is_complete()) {
    const std::uint64_t entries_before = barrier.entries();
    const Census census = collect_unmarked(
        world, [&](SourceTracer& trace) { barrier.trace_remembered(trace, space_.range()); });
    if (heap_is_full) {
      policy_.after_young(census.allocated, census.young_survivors,
                          barrier.entries() - entries_before,
                          space_.range().size() - space_.used());
      // The next collection will be a full one, which has no use for the log.
      logging_ = !policy_.is_time_for_full();
    }
    return CollectionKind::young;
  }

  if (!barrier.is_complete()) policy_.after_overflow();
  barrier.forget_all();
  const Census census = collect_full(world);
  if (heap_is_full && !census.compacted && census.allocated != Bytes{}) {
    policy_.after_full(census.allocated, census.young_survivors, live_);
  }
  logging_ = policy_.uses_young_collections() && !census.compacted;
  return CollectionKind::full;
}

void StickyImmix::verify(const StoppedWorld& world) {
  Immix::verify(world);
  if (!logging_ || !barrier.is_complete()) return;
  for_each_object(world, [&](ObjectRef holder) {
    if (!is_marked(holder)) return;
    verify_remembered(barrier, holder, [&](ObjectRef target) { return !is_marked(target); });
  });
}

Counters StickyImmix::counters() const {
  Counters counters = Immix::counters();
  barrier.add_counters(counters);
  return counters;
}

}  // namespace gclab
