#include "collectors/rc_immix/rc_immix.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "collectors/parts/counting/cascade.hpp"
#include "collectors/parts/counting/count_audit.hpp"

namespace gclab {
namespace {

void report_reclaimed(const Heap& heap, ImmixSpace& space, ObjectRef object) {
  if (HeapObserver* observer = heap.config().observer) observer->on_reclaimed(object);
  space.forget_object(object.address());
}

}  // namespace

RcImmix::RcImmix(Heap& heap, const Settings& options)
    : heap_(heap),
      is_lazy_(options.choice("decrements") == "lazy"),
      one_worker_(1, heap.recorder()),
      log_(heap.memory(), heap.config().size / 48),
      lines_(heap.memory()),
      compactor_(heap.memory()),
      space_(heap),
      pacer_(space_.range().size()),
      stop_at_(pacer_.allowance()) {}

CollectionKind RcImmix::collect(StoppedWorld& world, CollectionKind kind) {
  world.phase("late decrements");
  await_decrements();
  const Bytes so_far = heap_.recorder().allocated();
  const Bytes allocated = so_far - std::exchange(allocated_before_, so_far);
  work_.bytes_allocated += allocated.count;

  const bool traces = kind == CollectionKind::full ||
                      world.record().cause == Cause::explicit_request || pacer_.trace_is_due() ||
                      (world.wanted() != Bytes{} && pacer_.is_starved(allocated));
  traces ? trace_as_backup(world, allocated) : count_changes(world, allocated);
  // With less than a few blocks each, threads would stop the world for one another's claims.
  stop_at_ = space_.used() + std::max(pacer_.allowance(), block_size * 4 * world.threads().size());
  totals_.take(work_);
  return traces ? CollectionKind::full : CollectionKind::young;
}

void RcImmix::count_changes(StoppedWorld& world, Bytes allocated) {
  SlotLog::Pages pages = take_log();
  Targets old_targets;
  old_targets.push_back(std::exchange(rooted_, {}));
  for (SlotLog::Page& page : pages) old_targets.push_back(std::move(page.overwritten));

  const Bytes survivors = increment(world, pages).bytes;
  counted_bytes_ += survivors;
  work_.bytes_freed_young += (allocated - survivors).count;
  forget_uncounted_objects();
  sweep(world);

  // The mutators cannot wait for the next stop to get the lines if they have too few until then.
  if (!is_lazy_ || room() * 4 < survivors || !space_.has_room_for(world.wanted())) {
    world.phase("decrements");
    decrement(old_targets);
    sweep(world);
    pacer_.after_counting(room(), {}, allocated, is_lazy_ ? survivors : Bytes{});
    return;
  }
  pacer_.after_counting(room(), std::max(last_freed_, survivors / 2), allocated, survivors);
  decrementer_ = std::jthread{[this, targets = std::move(old_targets)] { decrement(targets); }};
}

IncrementTotals RcImmix::increment(StoppedWorld& world, const SlotLog::Pages& pages) {
  Increments increments{lines_, parity_};
  Trace trace{one_worker_, increments};
  RootNotingTracer from_outside{trace, rooted_};
  world.reach_roots(from_outside, CollectionKind::full);
  world.for_each_weak_slot([&](Slot& slot) { from_outside.reach({&slot, 1}); });
  world.phase("increments");
  trace.close_from({pages.size(), [&](std::size_t page, std::vector<std::span<Slot>>& runs) {
                      SlotLog::gather(pages[page], runs);
                    }});
  work_.increments += increments.totals.increments;
  work_.objects += increments.totals.objects;
  return increments.totals;
}

/// Counting for a cascade on one thread, while mutators read the headers of live objects.
struct RcImmix::Decrements {
  bool decrement(ObjectRef object) {
    ++work.decrements;
    const CountWord header{object.header().word};
    if (header.count() == 1) return true;
    if (header.count() == stuck_small_count) return false;
    if (header.layout().element_size != 0) {
      // The runtime changes the type of a long array once it has zeroed it.
      --object.atomic_header();
      ++work.atomic_operations;
    } else {
      // Relaxed: only stops read the count, after joining this thread.
      object.atomic_header().store(header.word - 1, std::memory_order_relaxed);
    }
    return false;
  }

  void free(ObjectRef object, Bytes size) {
    if (is_walkable) [[unlikely]] {
      report_reclaimed(collector.heap_, collector.space_, object);
    }
    lines.remove(object.address(), size);
    work.bytes_freed_by_counts += size.count;
  }

  RcImmix& collector;
  const LineCounts lines = collector.lines_;
  const bool is_walkable = collector.heap_.config().walkable;
  CountingWork work;
};

void RcImmix::decrement(const Targets& targets) {
  Decrements counts{*this};
  for (const std::vector<ObjectRef>& some : targets) Cascade{}.drop(some, counts);
  last_freed_ = Bytes{counts.work.bytes_freed_by_counts};
  counted_bytes_ -= last_freed_;
  totals_.take(counts.work);
}

void RcImmix::await_decrements() {
  if (decrementer_.joinable()) decrementer_.join();
}

void RcImmix::trace_as_backup(StoppedWorld& world, Bytes allocated) {
  const bool was_starved =
      world.wanted() != Bytes{} && allocated != Bytes{} && pacer_.is_starved(allocated);
  take_log();
  void_all_counts();
  Increments recount{lines_, parity_};
  {
    Trace trace{one_worker_, recount};
    RootNotingTracer from_outside{trace, rooted_};
    world.trace_from_roots(from_outside);
  }
  const IncrementTotals& live = recount.totals;
  ++work_.cycle_detections;
  work_.cycle_visits += live.objects;
  work_.bytes_freed_young += (allocated - live.young_bytes).count;
  work_.bytes_freed_by_backup_trace += (counted_bytes_ + live.young_bytes - live.bytes).count;
  counted_bytes_ = live.bytes;
  forget_uncounted_objects();
  sweep(world);

  const Bytes unused = space_.range().size() - live.bytes;
  const bool is_fragmented = was_starved || room() * 2 < unused;
  if ((is_fragmented || !space_.has_room_for(world.wanted())) && world.wanted() != Bytes{} &&
      world.wanted() <= unused) {
    compact(world);
  }
  pacer_.after_trace(room(), allocated, is_lazy_ ? live.young_bytes : Bytes{});
}

/// Sliding clears the headers, so everything is counted once more where it now lies.
void RcImmix::compact(StoppedWorld& world) {
  compactor_.mark_survivors(world);
  const Bytes live = space_.compact(world, compactor_);
  work_.bytes_freed_by_backup_trace += (std::exchange(counted_bytes_, live) - live).count;
  void_all_counts();
  increment(world, {});
  sweep(world);
}

SlotLog::Pages RcImmix::take_log() {
  for (const SlotLog::Page& page : pages_) log_.reset(page, work_);
  return std::exchange(pages_, {});
}

void RcImmix::void_all_counts() {
  parity_.flip();
  lines_.clear();
  rooted_.clear();
}

void RcImmix::forget_uncounted_objects() {
  space_.for_each_object([&](ObjectRef object) {
    if (!parity_.is_counted(CountWord::of(object))) report_reclaimed(heap_, space_, object);
  });
}

void RcImmix::sweep(StoppedWorld& world) {
  world.phase("sweep");
  lines_.copy_to(space_);
  space_.sweep();
}

void RcImmix::for_each_object(const StoppedWorld& /*world*/, const ObjectVisitor& visit) {
  await_decrements();
  space_.for_each_object(visit);
}

Bytes RcImmix::object_bytes(const StoppedWorld& /*world*/) {
  await_decrements();
  return counted_bytes_ + heap_.recorder().allocated() - allocated_before_;
}

void RcImmix::verify(const StoppedWorld& world) {
  if (!heap_.config().walkable) return;
  CountAudit audit;
  log_.add_unlogged_slots(world, audit);
  audit.add(rooted_);
  for (const SlotLog::Page& page : pages_) audit.add(page.overwritten);
  audit.check(world, stuck_small_count);

  space_.for_each_object([&](ObjectRef object) {
    if (CountWord::of(object).has(CountWord::counted)) space_.verify_lines_under(object);
  });
}

void RcImmix::Local::flush() {
  ImmixLocal::flush();
  SlotLog::Pages pages = barrier_.take();
  const std::lock_guard lock{collector_.mutex_};
  std::ranges::move(pages, std::back_inserter(collector_.pages_));
}

}  // namespace gclab
