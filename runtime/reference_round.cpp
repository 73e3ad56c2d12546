#include "runtime/reference_round.hpp"

#include <unordered_map>

namespace gclab {

Steps ReferenceRound::take(Slot& list) {
  for (ObjectRef next = list.exchange({}); next;) {
    const Reference& reference = *next.as<Reference>();
    entries_.push_back(
        {next, reference.referent.load(), reference.value.load(), reference.strength});
    next = reference.next_registered.get();
    if (piece_.is_over()) co_yield Need::nothing;
  }
}

Steps ReferenceRound::keep_soft_referents_and_ephemeron_values(bool clear_soft_references) {
  for (const Entry& entry : entries_) {
    if (entry.strength == Strength::final) {
      processor_.may_revive_ = true;
      keep(entry.reference);
    } else if (entry.strength == Strength::ephemeron) {
      conditions_.push_back({entry.reference, entry.referent, entry.value});
    }
    if (piece_.is_over()) co_yield Need::nothing;
  }
  co_await tracer_.closing(nullptr);
  for (const Entry& entry : entries_) {
    if (entry.strength == Strength::soft && !clear_soft_references && !is_reached(entry.referent)) {
      conditions_.push_back({entry.reference, {}, entry.referent});
      processor_.kept_soft_references_ = true;
    }
    if (piece_.is_over()) co_yield Need::nothing;
  }
  co_await keep_when_met();
}

Steps ReferenceRound::clear_unreached(Strength strongest, Strength weakest) {
  for (Entry& entry : entries_) {
    if (piece_.is_over()) co_yield Need::nothing;
    if (entry.strength < strongest || entry.strength > weakest) continue;
    if (!is_reached(entry.reference) || is_reached(entry.referent)) continue;
    // The program may have been first, and then the reference is not queued.
    entry.cleared = bool{moved(entry.reference).as<Reference>()->referent.exchange({})};
    if (!entry.cleared) entry.referent = entry.value = {};
  }
}

Steps ReferenceRound::select_and_trace_finalizable() {
  bool any_selected = false;
  for (Entry& entry : entries_) {
    if (entry.strength == Strength::final && !is_reached(entry.referent)) {
      any_selected = entry.cleared = true;
    }
    if (piece_.is_over()) co_yield Need::nothing;
  }
  if (any_selected) {
    // It is too late to clear a reference that only a finalizable object leads to, so for this
    // collection it is as good as a strong one.
    for (const Entry& entry : entries_) {
      if (piece_.is_over()) co_yield Need::nothing;
      if (entry.strength >= Strength::final || is_reached(entry.reference)) continue;
      conditions_.push_back({entry.reference, {}, entry.referent});
      if (entry.value) conditions_.push_back({entry.reference, {}, entry.value});
      if (entry.strength == Strength::soft) processor_.kept_soft_references_ = true;
    }
    for (const Entry& entry : entries_) {
      if (entry.strength == Strength::final && entry.cleared) keep(entry.referent);
      if (piece_.is_over()) co_yield Need::nothing;
    }
    co_await tracer_.closing(nullptr);
    co_await keep_when_met();
  }
  processor_.may_revive_ = false;
}

Steps ReferenceRound::update(RootTable& table) {
  for (std::size_t index = 0;; ++index) {
    const std::span<Slot> slots = table.chunk(index);
    if (slots.empty()) break;
    for (Slot& slot : slots) {
      const ObjectRef target = slot.load();
      const ObjectRef survivor = moved(target);
      if (survivor != target && slot.compare_and_swap(target, survivor) && !survivor) {
        tracer_.release(target);
      }
      if (piece_.is_over()) co_yield Need::nothing;
    }
  }
}

Steps ReferenceRound::write_back() {
  for (; !entries_.empty(); entries_.pop_front()) {
    const Entry& entry = entries_.front();
    const ObjectRef reference = tracer_.survivor(entry.reference);
    if (reference && !entry.cleared && entry.referent) {
      relist(reference, entry);
    } else {
      unlist(reference, entry);
    }
    if (piece_.is_over()) co_yield Need::nothing;
  }
}

void ReferenceRound::keep(ObjectRef object) {
  Slot slot{object};
  tracer_.reach({&slot, 1});
}

ObjectRef ReferenceRound::obstacle(const Condition& condition) const {
  if (!is_reached(condition.holder)) return condition.holder;
  return is_reached(condition.key) ? ObjectRef{} : condition.key;
}

Steps ReferenceRound::keep_when_met() {
  // Most programs are done after two plain passes, which can use every GC thread.
  for (int pass = 0; pass < 2; ++pass) {
    bool any_met = false;
    for (std::size_t left = conditions_.size(); left > 0; --left, conditions_.pop_front()) {
      const Condition condition = conditions_.front();
      if (obstacle(condition)) {
        conditions_.push_back(condition);
      } else {
        any_met = true;
        keep(condition.target);
      }
      if (piece_.is_over()) co_yield Need::nothing;
    }
    if (!any_met && tracer_.is_sealed()) conditions_.clear();
    if (!any_met) break;
    co_await tracer_.closing(nullptr);
  }
  co_await keep_chains();
}

/// More passes would be quadratic on a chain, and could never catch up with a mutator. So each
/// condition is filed under its obstacle, and looked at again only when the trace reaches that.
Steps ReferenceRound::keep_chains() {
  std::unordered_multimap<std::uint32_t, Condition> waiting{conditions_.size()};
  const Tracer::Observer wake = [&](ObjectRef reached) {
    const auto [first, last] = waiting.equal_range(reached.bits());
    for (auto waiter = first; waiter != last; ++waiter) conditions_.push_back(waiter->second);
    waiting.erase(first, last);
  };
  const Tracer::Observer* const observer = conditions_.empty() ? nullptr : &wake;

  co_await tracer_.closing(observer);
  while (!conditions_.empty() || !tracer_.is_sealed()) {
    if (conditions_.empty()) {
      co_await tracer_.try_to_seal();
      co_await tracer_.closing(observer);
      continue;
    }
    const Condition condition = conditions_.back();
    conditions_.pop_back();
    if (const ObjectRef awaited = obstacle(condition)) {
      waiting.emplace(awaited.bits(), condition);
    } else if (!is_reached(condition.target)) {
      keep(condition.target);
      wake(condition.target);
      co_await tracer_.closing(observer);
    }
    if (piece_.is_over()) co_yield Need::nothing;
  }
  while (!waiting.empty()) {
    waiting.erase(waiting.begin());
    if (piece_.is_over()) co_yield Need::nothing;
  }
}

void ReferenceRound::relist(ObjectRef survivor, const Entry& entry) {
  Reference& reference = *survivor.as<Reference>();
  const ObjectRef referent = moved(entry.referent);
  const ObjectRef value = moved(entry.value);
  // These fail if the program has cleared the reference meanwhile.
  if (referent != entry.referent) reference.referent.compare_and_swap(entry.referent, referent);
  if (value != entry.value) reference.value.compare_and_swap(entry.value, value);
  // Only a trace inside a stop has young survivors, so no mutator is adding to that list.
  const bool mature = is_mature(survivor) && is_mature(referent) && is_mature(value);
  Slot& list = mature ? processor_.mature_list_ : processor_.young_list_;
  reference.next_registered = std::exchange(list, Slot{survivor});
}

void ReferenceRound::unlist(ObjectRef survivor, const Entry& entry) {
  // Even a dead one is cleared: a counting collector may leave it in a cycle.
  Reference& reference = *(survivor ? survivor : entry.reference).as<Reference>();
  for (Slot* slot : {&reference.referent, &reference.value, &reference.next_registered}) {
    slot->store({});
  }

  // What goes to `undelivered_` takes its count along.
  const bool to_finalize = entry.cleared && entry.strength == Strength::final;
  if (entry.cleared && reference.queue.raw().load()) {
    processor_.undelivered_.emplace_back(survivor);
    processor_.undelivered_.emplace_back(to_finalize ? moved(entry.referent) : ObjectRef{});
  } else {
    tracer_.release(entry.reference);
  }
  if (entry.referent && !to_finalize) tracer_.release(entry.referent);
  if (entry.value) tracer_.release(entry.value);
}

}  // namespace gclab
