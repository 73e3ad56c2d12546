// Threads that wait for what a concurrent cycle will bring, while no other mutator is running.

#include <gtest/gtest.h>

#include <optional>

#include "collectors/concurrent_copy/concurrent_copy.hpp"
#include "collectors/concurrent_mark/concurrent_mark.hpp"
#include "collectors/rc_immix/rc_immix.hpp"
#include "runtime/jvm/references.hpp"
#include "tests/collectors/test_heap.hpp"

namespace gclab::cycle_waiters {

/// Starts a cycle that will put a reference in a queue, and calls `take(mutator, queue)`.
void with_doomed_reference(const auto& take) {
  const auto run = [&](const CollectorType& type, HeapConfig config) {
    SCOPED_TRACE(type.info.name);
    Heap heap{type, std::move(config)};
    M mutator{heap};
    const Root queue{mutator, make<ReferenceQueue>(mutator)};
    const Root weak{mutator, make_weak(mutator, make_array<char>(mutator, 1))};
    mutator.store<Reference>(weak, &Reference::queue, queue);
    heap.collector().begin_cycle();
    take(mutator, queue);
  };
  for (const char* background : {"always", "never"}) {
    run(CollectorType::of<ConcurrentMark>(), {.options = {{"background", background}}});
    run(CollectorType::of<ConcurrentCopy>(), {.options = {{"background", background}}});
  }
  run(CollectorType::of<RcImmix>(), {});
  run(CollectorType::of<RcImmix>(), {.repeatable = true});
}

TEST(CycleWaiters, AThreadThatWaitsOnAQueueWithoutATimeoutGetsItsReference) {
  with_doomed_reference(
      [](M& mutator, const auto& queue) { EXPECT_TRUE(remove_from_queue(mutator, queue)); });
}

TEST(CycleWaiters, AThreadThatOnlyPollsAQueueGetsItsReference) {
  with_doomed_reference([](M& mutator, const auto& queue) {
    while (!poll_queue(mutator, queue)) mutator.poll();
    EXPECT_EQ(mutator.heap().references().deliveries(), 1U);
  });
}

TEST(CycleWaiters, EachAssistIsBothListedAndCounted) {
  with_doomed_reference([](M& mutator, const auto& queue) {
    while (!poll_queue(mutator, queue)) mutator.poll();
    Heap& heap = mutator.heap();
    const Timeline timeline = heap.recorder().timeline();
    EXPECT_EQ(std::ranges::count(timeline.stalls, Stall::Kind::assist, &Stall::kind),
              static_cast<std::ptrdiff_t>(heap.cycles().assists()));
    EXPECT_EQ(heap.cycles().assists() == 0, heap.cycles().threads_at_work() != 0);
  });
}

TEST(CycleWaiters, TheLargestStalledRequestOutlastsThoseThatEndBeforeIt) {
  StalledRequests stalled;
  std::optional<StalledRequests::Request> large{std::in_place, stalled, 1_MiB};
  const StalledRequests::Request medium{stalled, 64_KiB};
  { const StalledRequests::Request small{stalled, 16_B}; }
  EXPECT_EQ(stalled.largest(), 1_MiB);
  large.reset();
  EXPECT_EQ(stalled.largest(), 64_KiB);
}

}  // namespace gclab::cycle_waiters
