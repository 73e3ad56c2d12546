#include "runtime/reference_processor.hpp"

#include <algorithm>

#include "runtime/heap.hpp"
#include "runtime/reference_round.hpp"

namespace gclab {

void ReferenceProcessor::add(CollectorLocal& local, ObjectRef reference, Strength strength,
                             ObjectRef referent, ObjectRef value) {
  Reference& fields = *reference.as<Reference>();
  fields.strength = strength;
  if (!referent) return;
  for (const ObjectRef object : {reference, referent, value}) local.retain(object);
  fields.referent.store(referent);
  fields.value.store(value);
  ObjectRef first;
  do {
    first = young_list_.load();
    fields.next_registered.set(first);
  } while (!young_list_.compare_and_swap(first, reference));
}

bool ReferenceProcessor::is_idle() {
  return !young_list_.get() && !mature_list_.get() && weak_handles_.empty() && dictionary_.empty();
}

Steps ReferenceProcessor::process(Tracer& tracer, CollectionKind kind, bool clear_soft_references) {
  ReferenceRound round{*this, tracer};
  co_await round.take(young_list_);
  if (kind != CollectionKind::young) co_await round.take(mature_list_);

  co_await round.keep_soft_referents_and_ephemeron_values(clear_soft_references);
  co_await round.clear_unreached(Strength::soft, Strength::ephemeron);
  co_await round.select_and_trace_finalizable();
  co_await round.clear_unreached(Strength::phantom, Strength::phantom);
  co_await round.update(weak_handles_);
  if (kind != CollectionKind::young) co_await round.update(dictionary_);
  co_await round.write_back();
  if (clear_soft_references) kept_soft_references_ = false;
}

Steps ReferenceProcessor::deliver(Heap& heap, CollectorLocal& local) {
  if (undelivered_.empty()) co_return;
  PieceCounter piece{heap.cycles().piece_length(256)};
  for (std::size_t i = 0; i < undelivered_.size(); i += 2) {
    enqueue(local, undelivered_[i].get(), undelivered_[i + 1].get());
    if (piece.is_over()) co_yield Need::nothing;
  }
  undelivered_ = std::vector<Slot>{};
  ++deliveries_;
  heap.wake_waiters();
}

void ReferenceProcessor::enqueue(CollectorLocal& local, ObjectRef cleared, ObjectRef finalizable) {
  Reference& reference = *cleared.as<Reference>();
  const ObjectRef queue = local.load(cleared, reference.queue.raw());
  Slot& head = queue.as<ReferenceQueue>()->head.raw();
  local.store(cleared, reference.finalizable.raw(), finalizable);
  if (finalizable) ++backlog_.selected;
  ObjectRef first;
  do {
    first = local.load(queue, head);
    local.store(cleared, reference.next_in_queue.raw(), first);
  } while (!local.compare_and_swap(queue, head, first, cleared));
  local.store(cleared, reference.queue.raw(), {});
  local.release(cleared);
  local.release(finalizable);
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
