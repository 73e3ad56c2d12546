#include "collectors/immix/immix.hpp"

#include <algorithm>
#include <utility>

namespace gclab {

Immix::Immix(Heap& heap, const Settings& /*options*/) : ImmixCollector(heap) {}

CollectionKind Immix::collect(StoppedWorld& world, CollectionKind /*kind*/) {
  collect_full(world);
  return CollectionKind::full;
}

Immix::Census Immix::collect_full(StoppedWorld& world) {
  Census census = begin_collection(world);
  if (fragmentation_ == Fragmentation::severe) {
    compactor_.mark(world);
    compact(world);
    census.compacted = true;
    return census;
  }

  mark_ ^= header_bits::mark;
  space_.clear_lines();
  space_.hold_back({});
  // With no allocation waiting there are free blocks to spare, and so a chance to tidy up.
  const bool tidy = fragmentation_ == Fragmentation::high || world.wanted() == Bytes{};
  MarkingTotals totals;
  if (tidy && space_.select_for_evacuation(density_)) {
    mark<true>(world, totals);
  } else {
    mark<false>(world, totals);
  }
  live_ = Bytes{totals.marked};
  census.young_survivors = Bytes{totals.young};
  evacuated_bytes_ += totals.evacuated;
  evacuation_failures_ += totals.evacuation_failures;
  sweep(world);

  const bool sliding_could_help = live_ + world.wanted() < space_.range().size() + live_ / 64;
  if (!space_.has_room_for(world.wanted()) && sliding_could_help) {
    compactor_.mark_survivors(world);
    compact(world);
    census.compacted = true;
  } else if (fragmentation_ == Fragmentation::high) {
    // The next collection needs somewhere to evacuate to. The paper keeps 2.5% of the heap.
    space_.hold_back(space_.range().size() / 40);
    if (!space_.has_room_for(world.wanted())) space_.hold_back({});
  }
  return census;
}

Immix::Census Immix::collect_unmarked(StoppedWorld& world,
                                      const std::function<void(SourceTracer&)>& close) {
  Census census = begin_collection(world);
  MarkingTotals totals;
  {
    LineMarking<false> marking{space_, mark_, totals};
    Trace trace{world.heap().executor(), marking};
    world.reach_roots(trace, CollectionKind::young);
    world.phase("trace");
    close(trace);
    world.process_references(trace, CollectionKind::young);
  }
  census.young_survivors = Bytes{totals.marked};
  live_ += census.young_survivors;
  sweep(world);
  return census;
}

Immix::Census Immix::begin_collection(StoppedWorld& world) {
  const Bytes so_far = world.heap().recorder().allocated();
  const Bytes allocated = so_far - std::exchange(allocated_before_, so_far);
  const Bytes capacity = space_.range().size();
  const Bytes available = capacity - std::min(capacity, live_ + world.wanted());
  if (world.wanted() == Bytes{}) {
    fragmentation_ = Fragmentation::low;
  } else if (allocated != Bytes{} || fragmentation_ != Fragmentation::low) {
    // Sliding costs about as much again as marking, so it pays once it doubles the free memory.
    fragmentation_ = allocated * 2 < available       ? Fragmentation::severe
                     : allocated * 3 < available * 2 ? Fragmentation::high
                                                     : Fragmentation::low;
  }
  return {.allocated = allocated};
}

template <bool Evacuates>
void Immix::mark(StoppedWorld& world, MarkingTotals& totals) {
  LineMarking<Evacuates> marking{space_, mark_, totals};
  Trace trace{world.heap().executor(), marking};
  world.trace_from_roots(trace);
}

void Immix::sweep(StoppedWorld& world) {
  world.phase("sweep");
  space_.for_each_object([&](ObjectRef object) {
    if (!is_marked(object)) space_.forget_object(object.address());
  });
  space_.sweep();
  // Racing workers may count an object twice.
  live_ = std::min(live_, space_.used());
  density_ = static_cast<double>(live_.count + 1) / static_cast<double>(space_.used().count + 1);
}

void Immix::compact(StoppedWorld& world) {
  live_ = space_.compact(world, compactor_);
  density_ = 1;
  fragmentation_ = Fragmentation::low;
  ++compactions_;
}

void Immix::verify(const StoppedWorld& /*world*/) {
  space_.for_each_object([&](ObjectRef object) {
    verify_not_forwarded(object);
    if (is_marked(object)) space_.verify_lines_under(object);
  });
}

Counters Immix::counters() const {
  return {{"evacuated_bytes", evacuated_bytes_},
          {"evacuation_failures", evacuation_failures_},
          {"compactions", compactions_}};
}

}  // namespace gclab
