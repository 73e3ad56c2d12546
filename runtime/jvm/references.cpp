#include "runtime/jvm/references.hpp"

#include "runtime/jvm/native.hpp"

namespace gclab::detail {

ObjectRef make_reference(Thread& thread, Header type, Strength strength, ObjectRef referent,
                         ObjectRef queue, ObjectRef value) {
  Native native{thread};
  const Root held_referent{native, Native::Ref<Object>{referent}};
  const Root held_value{native, Native::Ref<Object>{value}};
  const Root held_queue{native, Native::Ref<ReferenceQueue>{queue}};
  const Native::Ref<Reference> reference{thread.allocate_any(type)};
  if (held_queue) native.store(reference, reference->queue, held_queue);
  thread.heap().references().add(thread.local(), reference.object(), strength,
                                 held_referent.object(), held_value.object());
  return reference.object();
}

void clear_reference(Thread& thread, ObjectRef reference) {
  Reference& fields = *reference.as<Reference>();
  thread.local().release_weak(fields.referent.exchange({}));
  thread.local().release_weak(fields.value.exchange({}));
}

ObjectRef poll_queue(Thread& thread, ObjectRef queue) {
  // A reference is pushed only once, and this loop has no safepoint at which its memory could be
  // reused. So the head cannot change and change back.
  Native native{thread};
  const Native::Ref<ReferenceQueue> typed{queue};
  while (const auto first = native.load(typed, typed->head)) {
    const auto second = native.load(first, first->next_in_queue);
    if (native.compare_and_swap(typed, typed->head, first, second)) {
      native.store(first, first->next_in_queue, nullptr);
      return first.object();
    }
  }
  // A program that only polls the queue allocates nothing, and so would never assist.
  if (CycleRunner& cycles = thread.heap().cycles(); cycles.has_no_threads()) {
    const Clock::time_point start = Clock::now();
    if (cycles.do_piece()) cycles.end_assist(thread, start);
  }
  return {};
}

ObjectRef remove_from_queue(Thread& thread, ObjectRef queue, std::optional<Duration> timeout) {
  Native native{thread};
  Heap& heap = thread.heap();
  const Root held{native, Native::Ref<ReferenceQueue>{queue}};
  const Clock::time_point start = Clock::now();
  Thread::expire_refs();
  for (;;) {
    const std::uint64_t seen = heap.references().deliveries();
    if (const ObjectRef reference = poll_queue(thread, held.object())) return reference;
    const auto left = timeout ? std::optional{*timeout - (Clock::now() - start)} : std::nullopt;
    const auto was_delivery = [&] { return heap.references().deliveries() != seen; };
    if (!heap.wait(thread, was_delivery, left)) return {};
  }
}

}  // namespace gclab::detail
