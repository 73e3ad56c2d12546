#include "collectors/refcount_deferred/refcount_deferred.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "collectors/parts/counting/count_audit.hpp"
#include "collectors/parts/trace_worker.hpp"

namespace gclab {
namespace {

Bytes interval_for(const Heap& heap, const Settings& options) {
  return std::min(options.size("interval"), heap.config().size / 16);
}

/// An entry for each cell, and as much again for a vector's slack.
Bytes size_of_new_object_lists(Bytes interval) {
  return Bytes{2 * sizeof(ObjectRef)} * (interval / cell_granule);
}

std::vector<ObjectRef> without(const std::vector<ObjectRef>& all,
                               const std::vector<ObjectRef>& some) {
  std::vector<ObjectRef> rest;
  std::ranges::set_difference(all, some, std::back_inserter(rest));
  return rest;
}

std::vector<ObjectRef> find_rooted(const StoppedWorld& world) {
  std::vector<ObjectRef> rooted;
  for_each_slot_outside_objects(world, [&](const Slot& slot) {
    if (slot.get()) rooted.push_back(slot.get());
  });
  std::ranges::sort(rooted);
  return rooted;
}

Thread& heir_of(const Thread* author, const StoppedWorld& world) {
  const auto found = std::ranges::find(world.threads(), author);
  return found == world.threads().end() ? world.self() : **found;
}

}  // namespace

RefcountDeferred::RefcountDeferred(Heap& heap, const Settings& options)
    : DeferredLog{{heap.memory(), heap.config().size / 64}},
      FreeListCounting(heap, options, options.choice("cycles") != "none",
                       size_of_new_object_lists(interval_for(heap, options))),
      has_backup_trace_(options.choice("cycles") == "backup-trace"),
      counts_dead_young_(!candidates_ || options.choice("dead-young") == "counted"),
      interval_(interval_for(heap, options)) {}

/// Increments as a trace: following a reference adds to its target's count, and a new object is
/// scanned when it gets its first.
class RefcountDeferred::Incrementer {
 public:
  explicit Incrementer(const StoppedCounts& counts) : counts_(counts) {}

  static bool ignores(ObjectRef target) { return !target; }
  static void prefetch(ObjectRef target) { __builtin_prefetch(target.as<Object>(), 1); }

  template <bool Shared>
  ObjectRef visit(Slot& /*slot*/, ObjectRef target) {
    ++counts_.work().increments;
    const CountWord header = CountWord::of(target).incremented();
    if (header.has(CountWord::counted)) {
      header.write_to(target);
      return {};
    }
    // It may come to be in a dead cycle without ever losing a count.
    counts_.suspect(header.with(CountWord::counted), target);
    return header.layout().has_references ? target : ObjectRef{};
  }

 private:
  StoppedCounts counts_;
};

CollectionKind RefcountDeferred::collect(StoppedWorld& world, CollectionKind kind) {
  const bool full = kind == CollectionKind::full ||
                    world.record().cause != Cause::collector_request || search_next_time_;
  // Weak slots are counted like roots, so those that this clears need no release.
  if (full && (has_backup_trace_ || !heap_.references().is_idle())) mark_from_roots(world);

  // A root that has not changed is left alone, or all that it leads to would be on trial each time.
  const std::vector<ObjectRef> before = std::exchange(rooted_, find_rooted(world));
  increment(world, without(rooted_, before));
  if (!counts_dead_young_) free_dead_young(world);
  decrement(world, without(before, rooted_));
  if (full && candidates_) {
    has_backup_trace_ ? delete_unmarked_cycles(world) : delete_cycles_by_trial(world);
  }

  changes_.clear();
  allocated_in_interval_ = 0;
  // Each stop sorts the roots, so a fixed interval would make deep recursion quadratic. With a cell
  // for each root, the lists of new objects outgrow their share by no more than the lists of roots.
  next_interval_ = std::clamp(cell_granule * rooted_.size(), interval_, heap_.config().size / 16);
  settle_threads(world);
  search_next_time_ = cycle_search_is_due();
  return full ? CollectionKind::full : CollectionKind::young;
}

void RefcountDeferred::increment(StoppedWorld& world, const std::vector<ObjectRef>& new_roots) {
  world.phase("increments");
  StoppedCounts counts{world.self()};
  TraceWorker<Incrementer> worker{counts};
  const auto close = [&] {
    while (!worker.is_idle()) worker.scan_some<false>(256);
  };
  const auto count_from_outside = [&](const std::vector<ObjectRef>& objects) {
    for (const ObjectRef object : objects) {
      Slot slot{object};
      worker.reach(slot);
    }
    close();
  };
  count_from_outside(new_roots);
  for (const Changes& changes : changes_) {
    if (counts_dead_young_) count_from_outside(changes.new_objects);
    for (const SlotLog::Page& page : changes.pages) {
      log.reset(page, counts.work());
      SlotLog::gather(page, worker.runs());
      close();
    }
  }
}

[[gnu::flatten]] void RefcountDeferred::free_dead_young(StoppedWorld& world) {
  world.phase("sweep young");
  for (const Changes& changes : changes_) {
    StoppedCounts counts{heir_of(changes.author, world)};
    // Backwards, so that the cells are used again in the order that they were.
    for (const ObjectRef object : changes.new_objects | std::views::reverse) {
      if (!CountWord::of(object).has(CountWord::counted)) counts.free_uncounted(object);
    }
  }
}

void RefcountDeferred::decrement(StoppedWorld& world, const std::vector<ObjectRef>& old_roots) {
  world.phase("decrements");
  for (const Changes& changes : changes_) {
    StoppedCounts counts{heir_of(changes.author, world)};
    if (counts_dead_young_) Cascade{}.drop(changes.new_objects, counts);
    for (const SlotLog::Page& page : changes.pages) Cascade{}.drop(page.overwritten, counts);
  }
  StoppedCounts counts{world.self()};
  Cascade{}.drop(old_roots, counts);
}

void RefcountDeferred::verify(const StoppedWorld& world) {
  if (!heap_.config().walkable) return;
  CountAudit audit;
  log.add_unlogged_slots(world, audit);
  audit.add(rooted_);
  for (const Changes& changes : changes_) {
    for (const SlotLog::Page& page : changes.pages) audit.add(page.overwritten);
  }
  audit.check(world);
}

void RefcountDeferred::Local::on_step(Bytes size) {
  if (size == Bytes{}) return;
  const Bytes in_interval{collector_.allocated_in_interval_ += size.count};
  if (in_interval >= collector_.next_interval_) {
    thread_.heap().request_collection(thread_, CollectionKind::young);
  }
}

void RefcountDeferred::Local::grow_list() {
  const std::size_t used = new_objects_.size();
  new_objects_.resize(used + std::clamp<std::size_t>(used, 64, 4096));
  next_new_ = new_objects_.data() + used;
  end_of_room_ = std::to_address(new_objects_.end());
}

void RefcountDeferred::Local::flush() {
  end_step();
  new_objects_.resize(next_new_ - new_objects_.data());
  next_new_ = end_of_room_ = nullptr;
  Changes changes{&thread_, std::exchange(new_objects_, {}), take_log()};
  if (!changes.new_objects.empty() || !changes.pages.empty()) {
    const std::lock_guard lock{collector_.mutex_};
    collector_.changes_.push_back(std::move(changes));
  }
  FreeListCounting::Local::flush();
}

}  // namespace gclab
