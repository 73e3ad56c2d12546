#include "runtime/reference_processor.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace gclab {

/// One collection's decisions. It works on copies of the listed references, under the addresses
/// from before the trace, and writes to the heap only at the end.
class ReferenceProcessor::Round {
 public:
  Round(ReferenceProcessor& processor, Tracer& tracer) : processor_(processor), tracer_(tracer) {}

  void take(Slot& list) {
    for (ObjectRef next = list.exchange({}); next;) {
      const Reference& reference = *next.as<Reference>();
      entries_.push_back(
          {next, reference.referent.get(), reference.value.get(), reference.strength});
      next = reference.next_registered.get();
    }
  }

  void keep_soft_referents_and_ephemeron_values(bool clear_soft_references) {
    for (const Entry& entry : entries_) {
      if (entry.strength == Strength::final) keep(entry.reference);
    }
    tracer_.close();
    std::vector<Condition> conditions;
    for (const Entry& entry : entries_) {
      if (entry.strength == Strength::ephemeron) {
        conditions.push_back({entry.reference, entry.referent, entry.value});
      } else if (entry.strength == Strength::soft && !clear_soft_references &&
                 !is_reached(entry.referent)) {
        conditions.push_back({entry.reference, {}, entry.referent});
        processor_.kept_soft_references_ = true;
      }
    }
    keep_when_met(std::move(conditions));
  }

  void clear_unreached(Strength strongest, Strength weakest) {
    for (Entry& entry : entries_) {
      if (entry.strength < strongest || entry.strength > weakest) continue;
      entry.cleared = is_reached(entry.reference) && !is_reached(entry.referent);
    }
  }

  void select_and_trace_finalizable() {
    std::vector<Entry*> selected;
    for (Entry& entry : entries_) {
      if (entry.strength == Strength::final && !is_reached(entry.referent)) {
        selected.push_back(&entry);
      }
    }
    if (selected.empty()) return;

    // It is too late to clear a reference that only a finalizable object leads to, so for this
    // collection it is as good as a strong one.
    std::vector<Condition> conditions;
    for (const Entry& entry : entries_) {
      if (entry.strength >= Strength::final || is_reached(entry.reference)) continue;
      conditions.push_back({entry.reference, {}, entry.referent});
      if (entry.value) conditions.push_back({entry.reference, {}, entry.value});
      if (entry.strength == Strength::soft) processor_.kept_soft_references_ = true;
    }
    for (Entry* entry : selected) {
      entry->cleared = true;
      keep(entry->referent);
    }
    tracer_.close();
    keep_when_met(std::move(conditions));
  }

  void update(RootTable& table) {
    table.for_each_chunk([&](std::span<Slot> slots) {
      for (Slot& slot : slots) {
        const ObjectRef target = slot.get();
        if (!target) continue;
        slot.set(tracer_.survivor(target));
        if (!slot.get()) tracer_.release(target);
      }
    });
  }

  void write_back() {
    for (const Entry& entry : entries_) {
      const ObjectRef reference = tracer_.survivor(entry.reference);
      if (reference && !entry.cleared && entry.referent) {
        relist(reference, entry);
      } else {
        unlist(reference, entry);
      }
    }
  }

 private:
  struct Entry {
    ObjectRef reference, referent, value;
    Strength strength;
    bool cleared = false;
  };

  /// Keep `target` once `holder` and `key` are reached.
  struct Condition {
    ObjectRef holder, key, target;
  };

  bool is_reached(ObjectRef object) const { return !object || tracer_.survivor(object); }
  ObjectRef moved(ObjectRef object) const { return object ? tracer_.survivor(object) : object; }
  bool is_mature(ObjectRef survivor) const { return !survivor || tracer_.is_mature(survivor); }

  void keep(ObjectRef object) {
    Slot slot{object};
    tracer_.reach({&slot, 1});
  }

  /// What the condition still waits for; null if it is met.
  ObjectRef obstacle(const Condition& condition) const {
    if (!is_reached(condition.holder)) return condition.holder;
    return is_reached(condition.key) ? ObjectRef{} : condition.key;
  }

  void keep_when_met(std::vector<Condition> conditions) {
    // Most programs are done after two plain passes, which can use every GC thread.
    for (int pass = 0; pass < 2; ++pass) {
      const auto met = std::erase_if(conditions, [&](const Condition& condition) {
        if (obstacle(condition)) return false;
        keep(condition.target);
        return true;
      });
      if (met == 0) return;
      tracer_.close();
    }
    keep_chains(std::move(conditions));
  }

  /// More passes would be quadratic on a chain. So each condition is filed under its obstacle, and
  /// looked at again only when the trace reaches that.
  void keep_chains(std::vector<Condition> to_examine) {
    std::unordered_multimap<std::uint32_t, Condition> waiting;
    const std::function<void(ObjectRef)> wake = [&](ObjectRef reached) {
      const auto [first, last] = waiting.equal_range(reached.bits());
      for (auto waiter = first; waiter != last; ++waiter) to_examine.push_back(waiter->second);
      waiting.erase(first, last);
    };
    while (!to_examine.empty()) {
      const Condition condition = to_examine.back();
      to_examine.pop_back();
      if (const ObjectRef awaited = obstacle(condition)) {
        waiting.emplace(awaited.bits(), condition);
      } else if (!is_reached(condition.target)) {
        keep(condition.target);
        wake(condition.target);
        tracer_.close_observed(wake);
      }
    }
  }

  void relist(ObjectRef survivor, const Entry& entry) {
    Reference& reference = *survivor.as<Reference>();
    reference.referent.set(moved(entry.referent));
    reference.value.set(moved(entry.value));
    const bool mature = is_mature(survivor) && is_mature(reference.referent.get()) &&
                        is_mature(reference.value.get());
    Slot& list = mature ? processor_.mature_list_ : processor_.young_list_;
    reference.next_registered = std::exchange(list, Slot{survivor});
  }

  void unlist(ObjectRef survivor, const Entry& entry) {
    // Even a dead one is cleared: a counting collector may leave it in a cycle.
    Reference& reference = *(survivor ? survivor : entry.reference).as<Reference>();
    reference.referent = reference.value = reference.next_registered = Slot{};

    // What goes to `undelivered_` takes its count along.
    const bool to_finalize = entry.cleared && entry.strength == Strength::final;
    if (entry.cleared && reference.queue.raw().get()) {
      processor_.undelivered_.emplace_back(survivor);
      processor_.undelivered_.emplace_back(to_finalize ? moved(entry.referent) : ObjectRef{});
    } else {
      tracer_.release(entry.reference);
    }
    if (entry.referent && !to_finalize) tracer_.release(entry.referent);
    if (entry.value) tracer_.release(entry.value);
  }

  ReferenceProcessor& processor_;
  Tracer& tracer_;
  std::vector<Entry> entries_;
};

void ReferenceProcessor::add(CollectorLocal& local, ObjectRef reference, Strength strength,
                             ObjectRef referent, ObjectRef value) {
  Reference& fields = *reference.as<Reference>();
  fields.strength = strength;
  if (!referent) return;
  for (const ObjectRef object : {reference, referent, value}) local.retain(object);
  fields.referent.store(referent);
  fields.value.store(value);
  fields.next_registered.set(young_list_.exchange(reference));
}

bool ReferenceProcessor::is_idle() {
  return !young_list_.get() && !mature_list_.get() && weak_handles_.empty() && dictionary_.empty();
}

void ReferenceProcessor::process(Tracer& tracer, CollectionKind kind, bool clear_soft_references) {
  Round round{*this, tracer};
  round.take(young_list_);
  if (kind != CollectionKind::young) round.take(mature_list_);

  round.keep_soft_referents_and_ephemeron_values(clear_soft_references);
  round.clear_unreached(Strength::soft, Strength::ephemeron);
  round.select_and_trace_finalizable();
  round.clear_unreached(Strength::phantom, Strength::phantom);
  round.update(weak_handles_);
  if (kind != CollectionKind::young) round.update(dictionary_);
  round.write_back();
  if (clear_soft_references) kept_soft_references_ = false;
}

bool ReferenceProcessor::deliver(CollectorLocal& local) {
  if (undelivered_.empty()) return false;
  for (std::size_t i = 0; i < undelivered_.size(); i += 2) {
    const ObjectRef cleared = undelivered_[i].get();
    const ObjectRef finalizable = undelivered_[i + 1].get();
    Reference& reference = *cleared.as<Reference>();
    const ObjectRef queue = local.load(cleared, reference.queue.raw());
    Slot& head = queue.as<ReferenceQueue>()->head.raw();
    local.store(cleared, reference.finalizable.raw(), finalizable);
    local.store(cleared, reference.next_in_queue.raw(), local.load(queue, head));
    local.store(queue, head, cleared);
    local.store(cleared, reference.queue.raw(), {});
    local.release(cleared);
    local.release(finalizable);
    if (finalizable) ++backlog_.selected;
  }
  undelivered_ = std::vector<Slot>{};
  ++deliveries_;
  return true;
}

void ReferenceProcessor::abandon_finalization() {
  for (const Slot* list : {&young_list_, &mature_list_}) {
    for (ObjectRef next = list->get(); next;) {
      Reference& reference = *next.as<Reference>();
      // Nothing leads to a final reference, so as a phantom one it just dies.
      if (reference.strength == Strength::final) reference.strength = Strength::phantom;
      next = reference.next_registered.get();
    }
  }
  backlog_.finalized = backlog_.selected.load();
}

void ReferenceProcessor::for_each_slot(const std::function<void(Slot&)>& visit) {
  const auto visit_if_set = [&](Slot& slot) {
    if (slot.get()) visit(slot);
  };
  for (Slot* link : {&young_list_, &mature_list_}) {
    while (const ObjectRef next = link->get()) {
      Reference& reference = *next.as<Reference>();
      visit(*link);
      visit_if_set(reference.referent);
      visit_if_set(reference.value);
      link = &reference.next_registered;
    }
  }
  for (RootTable* table : {&weak_handles_, &dictionary_}) {
    table->for_each_chunk(
        [&](std::span<Slot> slots) { std::ranges::for_each(slots, visit_if_set); });
  }
}

}  // namespace gclab
