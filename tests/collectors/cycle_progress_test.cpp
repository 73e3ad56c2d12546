// A concurrent cycle must get to its end, and clean up after itself, whatever the mutators do.

#include <gtest/gtest.h>

#include <atomic>
#include <string>

#include "collectors/concurrent_mark/concurrent_mark.hpp"
#include "collectors/rc_immix/rc_immix.hpp"
#include "runtime/jvm/references.hpp"
#include "runtime/jvm/vm.hpp"
#include "runtime/native_members.hpp"
#include "tests/collectors/test_heap.hpp"

namespace gclab::cycle_progress {

using State = CycleRunner::State;

class CycleWithoutThreads : public testing::Test {
 protected:
  /// Far more than one stop deals with.
  static constexpr int many = 5000;

  void work_until(const std::function<bool()>& is_over) {
    heap.collector().begin_cycle();
    heap.cycles().stall(mutator, Stall::Kind::assist, is_over);
  }
  void run_cycle() {
    work_until([&] { return heap.cycles().state() == State::idle; });
  }
  /// Leaves the cycle between sealing its trace and filling the queue.
  void doom_references(Handle<ReferenceQueue, M> queue) {
    const Root all{mutator, make_array<Field<Reference>>(mutator, many)};
    for (int i = 0; i < many; ++i) {
      const auto reference = make_weak(mutator, make_array<char>(mutator, 1), queue);
      mutator.store(all, i, reference);
    }
    work_until([&] { return is_cleared(mutator.load(all, 0)); });
    ASSERT_EQ(heap.references().deliveries(), 0U);
  }

  /// Takes out all that are in the queue.
  int drain(Handle<ReferenceQueue, M> queue) {
    int taken = 0;
    while (poll_queue(mutator, queue)) ++taken;
    return taken;
  }

  Heap heap{CollectorType::of<ConcurrentMark>(), {.size = 8_MiB, .repeatable = true}};
  M mutator{heap};
};

TEST_F(CycleWithoutThreads, IsTakenUpByAThreadThatWaitsOnAQueue) {
  const Root queue{mutator, make<ReferenceQueue>(mutator)};
  doom_references(queue);
  EXPECT_TRUE(remove_from_queue(mutator, queue));
  EXPECT_EQ(drain(queue), many - 1);
}

TEST_F(CycleWithoutThreads, IsTakenUpByAThreadThatPollsAQueue) {
  const Root queue{mutator, make<ReferenceQueue>(mutator)};
  doom_references(queue);
  int taken = 0;
  for (int polls = 0; polls < 2 * many; ++polls) taken += poll_queue(mutator, queue) ? 1 : 0;
  EXPECT_EQ(taken, many);
}

TEST_F(CycleWithoutThreads, IsTakenUpByAThreadThatAwaitsFinalizers) {
  std::atomic<bool> is_busy{false};
  std::atomic<int> finalized{0};
  Vm vm{mutator};
  // An idle finalizer thread is a waiter too, and could take the cycle up in this thread's place.
  const auto keep_busy = vm.finalizers().define([&](M& own, auto /*object*/) {
    is_busy = true;
    await(own, [&] { return heap.references().deliveries() == 2; });
  });
  vm.finalizers().attach(mutator, make_array<char>(mutator, 1), keep_busy);
  mutator.collect();
  await(mutator, [&] { return is_busy.load(); });

  const auto method = vm.finalizers().define([&](M& /*own*/, auto /*object*/) { ++finalized; });
  for (int i = 0; i < many; ++i) {
    vm.finalizers().attach(mutator, make_array<char>(mutator, 1), method);
  }
  work_until([&] { return heap.references().backlog().selected > 1; });
  EXPECT_LT(vm.finalizers().pending(), std::uint64_t{many}) << "the cycle has work left";
  vm.finalizers().await_pending(mutator);
  EXPECT_EQ(finalized, many);
}

TEST_F(CycleWithoutThreads, SweepsTheStringTableOutsideItsStops) {
  Vm vm{mutator};
  for (int i = 0; i < many; ++i) vm.intern(mutator, std::to_string(i));
  work_until([&] { return vm.strings().size() < many; });
  EXPECT_GT(vm.strings().size(), many / 2U);
  const std::size_t pauses = heap.recorder().pauses();
  run_cycle();
  EXPECT_EQ(vm.strings().size(), 0U);
  EXPECT_EQ(heap.recorder().pauses(), pauses);
  EXPECT_LT(heap.references().dictionary().capacity(), 100U);
}

TEST_F(CycleWithoutThreads, LetsNativeMembersOfTheDeadGo) {
  NativeMembers<std::string> members;
  members.add(mutator, make_array<char>(mutator, 1), "dead");
  run_cycle();
  members.add(mutator, make_array<char>(mutator, 1), "new");
  EXPECT_EQ(members.size(), 1U);
}

TEST_F(CycleWithoutThreads, DoesNotStartInTheStopThatMadeRoom) {
  const Root most{mutator, make_array<char>(mutator, 3'000'000)};
  heap.inspect(mutator, [&](StoppedWorld& /*world*/) {
    const Address address = mutator.local().allocate_slow(3_MiB);
    ASSERT_TRUE(address);
    fill({address, address + 3_MiB});
  });
  EXPECT_EQ(heap.cycles().state(), State::idle);
}

TEST(CycleOnAThread, GetsItsStopFromAMutatorThatWasAsleepWhenItAsked) {
  Heap heap{CollectorType::of<ConcurrentMark>(), {.options = {{"background", "always"}}}};
  M mutator{heap};
  heap.collector().begin_cycle();
  for (int stop = 0; stop < 2; ++stop) {
    await(mutator,
          [&] { return heap.cycles().state() == State::needs_stop && mutator.has_requests(); });
    mutator.poll();
  }
  EXPECT_EQ(heap.recorder().pauses(), 2U);
}

TEST(BackupTraceThatNobodyWorksOn, EndsBeforeTheWaitingDecrementsPileUp) {
  Heap heap{CollectorType::of<RcImmix>(), {.repeatable = true}};
  M mutator{heap};
  heap.collector().begin_cycle();
  for (int stop = 0; stop < 10; ++stop) {
    heap.request_collection(mutator, CollectionKind::young);
    mutator.poll();
  }
  EXPECT_EQ(heap.collector().counters().at("cycle_detections"), 1U);
}

}  // namespace gclab::cycle_progress
