#include <thread>
#include <vector>

#include "runtime/jvm/references.hpp"
#include "tests/counting/fixture.hpp"

namespace gclab {
namespace {

const Rung backup_trace{"refcount-deferred", {{"cycles", "backup-trace"}}};
const Rung no_cycles{"refcount-deferred", {{"cycles", "none"}}};

class EveryRung : public CountingTest {};
INSTANTIATE_TEST_SUITE_P(Counting, EveryRung,
                         testing::Values(Rung{"refcount"}, Rung{"refcount-cycles"},
                                         Rung{"refcount-deferred"}, backup_trace, no_cycles,
                                         Rung{"refcount-deferred", {{"dead-young", "counted"}}},
                                         Rung{"rc-immix"},
                                         Rung{"rc-immix", {{"decrements", "eager"}}}));

TEST_P(EveryRung, ALoadThatRacesWithTheLastOverwriteSeesAWholeObject) {
  M& mutator = start(2_MiB);
  constexpr int slots = 2;
  const GlobalRoot<RefArray<Link>> table{mutator, make_array<Field<Link>>(mutator, slots)};
  const auto race = [&](M& self) {
    for (int i = 1; i <= 10'000; ++i) {
      const auto fresh = make_list(self, 2);
      fresh->value = self.load(fresh, &Link::next)->value = i;
      const auto seen = self.load(table.get(self), i % slots);
      self.store(table.get(self), i % slots, fresh);
      if (!seen) continue;
      if (i % 512 == 0) std::this_thread::yield();
      ASSERT_EQ(seen->value, self.load(seen, &Link::next)->value);
      // Its count may be zero by now.
      if (i % 3 == 0) self.compare_and_swap(table.get(self), i % slots, fresh, seen);
    }
  };
  {
    std::vector<ManagedThread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) threads.emplace_back(mutator, "racer", race);
  }
  EXPECT_FALSE(heap_->recover());
  EXPECT_EQ(collect(), array_size_of<Field<Link>>(slots) + size_of<Link> * 2 * slots);
}

TEST_P(EveryRung, MemoryFreedInOneSizeServesAnotherAndThenOneArray) {
  M& mutator = start(4_MiB, /*checked=*/false);
  make_list(mutator, 80'000);
  {
    const Root table{mutator, make_array<Field<Array<char>>>(mutator, 2500)};
    for (int i = 0; i < 2500; ++i) mutator.store(table, i, make_array<char>(mutator, 1000));
  }
  EXPECT_EQ(make_array<char>(mutator, 2'500'000)->length, 2'500'000);
}

TEST_P(EveryRung, ALongArrayGivesUpEachOfItsCounts) {
  M& mutator = start(4_MiB);
  const Root kept{mutator, make<Link>(mutator)};
  {
    const Root array{mutator, make_array<Field<Link>>(mutator, 10'001)};
    for (int i = 0; i < 10'001; ++i) mutator.store(array, i, make<Link>(mutator, kept));
    count_only();
  }
  count_only();
  verify();
  EXPECT_EQ(unreclaimed(), size_of<Link>);
}

TEST_P(EveryRung, TheCountersAccountForEveryByte) {
  M& mutator = start(4_MiB);
  const Root kept{mutator, make_list(mutator, 10)};
  for (int i = 0; i < 20; ++i) {
    const Root ring{mutator, make_ring(mutator, 100)};
    make_list(mutator, 100);
    count_only();
  }
  const Bytes left = collect();
  EXPECT_EQ(counter("bytes_allocated"), (size_of<Link> * 4010).count);
  EXPECT_EQ(counter("bytes_freed_by_counts") + counter("bytes_freed_young") + freed_as_cycles(),
            (size_of<Link> * 4010 - left).count);
  EXPECT_EQ(left.count + freed_as_cycles(), (size_of<Link> * 2010).count);
}

class LeakingRung : public CountingTest {};
INSTANTIATE_TEST_SUITE_P(Counting, LeakingRung, testing::Values(Rung{"refcount"}, no_cycles));

TEST_P(LeakingRung, LeaksExactlyTheCyclesAndWhatHangsFromThem) {
  M& mutator = start(1_MiB, /*checked=*/false);
  {
    const Root ring{mutator, make_ring(mutator, 5)};
    mutator.store(ring, &Link::cargo, make_array<char>(mutator, 1001));
    make_list(mutator, 100, ring);
  }
  EXPECT_EQ(collect(), size_of<Link> * 5 + array_size_of<char>(1001));
}

class CyclicRung : public CountingTest {};
INSTANTIATE_TEST_SUITE_P(Counting, CyclicRung,
                         testing::Values(Rung{"refcount-cycles"}, Rung{"refcount-deferred"},
                                         backup_trace, Rung{"rc-immix"}));

TEST_P(CyclicRung, ACycleThatNeverLostACountDies) {
  M& mutator = start(1_MiB);
  const auto alone = make<Link>(mutator);
  mutator.store(alone, &Link::next, alone);
  const auto pair = make_list(mutator, 2);
  mutator.store(mutator.load(pair, &Link::next), &Link::next, pair);
  EXPECT_EQ(collect(), 0_B);
}

TEST_P(CyclicRung, ADeadCycleGivesUpItsCountsOnLiveObjects) {
  M& mutator = start(1_MiB);
  Root live{mutator, make_ring(mutator, 3)};
  const Root leaf{mutator, make_array<char>(mutator, 4)};
  {
    const Root dead{mutator, make_ring(mutator, 4)};
    mutator.store(dead, &Link::cargo, live);
    mutator.store(mutator.load(dead, &Link::next), &Link::cargo, leaf);
    count_only();
  }
  EXPECT_EQ(collect(), size_of<Link> * 3 + array_size_of<char>(4));
  live = nullptr;
  EXPECT_EQ(collect(), array_size_of<char>(4));
}

TEST_P(CyclicRung, VisitsGrowWithTheRingAndNotWithItsSquare) {
  for (const int length : {2'000, 20'000}) {
    M& mutator = start(8_MiB, /*checked=*/false);
    Root ring{mutator, make_ring(mutator, length)};
    // Each link loses a count, and so is a candidate that leads to all the others.
    for (int i = 0; i < length; ++i) ring = mutator.load(ring, &Link::next);
    EXPECT_EQ(collect(), size_of<Link> * length);
    ring = nullptr;
    EXPECT_EQ(collect(), 0_B);
    EXPECT_GE(counter("cycle_visits"), length);
    EXPECT_LE(counter("cycle_visits"), 6 * length);
  }
}

TEST_P(CyclicRung, SearchesBackOffWhileEveryCandidateIsLive) {
  Assignments eager;
  if (GetParam().collector != "rc-immix") eager["cycle-trigger"] = "16K";
  M& mutator = start(16_MiB, /*checked=*/false, eager);
  constexpr int length = 100'000;
  Root list{mutator, make<Link>(mutator)};
  for (int i = 1; i < length; ++i) list = make<Link>(mutator, list);
  // A search visits a live object up to three times, and the searches grow in a geometric series.
  // One for each 16 KiB would make over 20 million visits.
  EXPECT_LE(counter("cycle_visits"), 8 * length);
}

TEST_P(CyclicRung, AFewCyclesThatHoldLargeArraysAreFoundBeforeTheHeapIsFull) {
  M& mutator = start(64_MiB, /*checked=*/false);
  for (int i = 0; i < 100; ++i) {
    const Root ring{mutator, make_ring(mutator, 2)};
    mutator.store(ring, &Link::cargo, make_array<char>(mutator, 1'000'000));
    count_only();
  }
  const Timeline timeline = heap_->recorder().timeline();
  EXPECT_GT(freed_as_cycles(), 0);
  EXPECT_EQ(std::ranges::count(timeline.collections, Cause::allocation_failure, &Collection::cause),
            0);
}

class DeferredRung : public CountingTest {};
INSTANTIATE_TEST_SUITE_P(Counting, DeferredRung,
                         testing::Values(Rung{"refcount-deferred"}, Rung{"rc-immix"}));

TEST_P(DeferredRung, ManyStoresToOneSlotCostOneIncrementAndOneDecrement) {
  M& mutator = start(1_MiB);
  const Root holder{mutator, make_list(mutator, 2)};
  const Root other{mutator, make<Link>(mutator)};
  count_only();
  const auto work = [&] { return counter("increments") + counter("decrements"); };
  const std::uint64_t at_start = work();
  count_only();
  const std::uint64_t after_idling = work();
  for (int i = 0; i < 1000; ++i) mutator.store(holder, &Link::next, i % 2 == 0 ? holder : other);
  count_only();
  EXPECT_EQ(unreclaimed(), size_of<Link> * 2);
  EXPECT_EQ(counter("logged_slots"), 1);
  EXPECT_EQ(work() - after_idling, after_idling - at_start + 2);
}

TEST_P(DeferredRung, AFullLogAsksForACollection) {
  M& mutator = start(1_MiB);
  const Root array{mutator, make_array<Field<Object>>(mutator, 20'000)};
  for (int i = 0; i < 20'000; ++i) mutator.store(array, i, array);
  mutator.collect();
  const std::uint64_t collections = heap_->collections();
  for (int i = 0; i < 20'000; ++i) {
    mutator.store(array, i, nullptr);
    mutator.poll();
  }
  EXPECT_GE(heap_->collections() - collections, 5);
  verify();
}

TEST_P(DeferredRung, ALogThatOverflowsBetweenTwoPollsLosesNoCount) {
  M& mutator = start(2_MiB);
  // Far more values than the log has room for. Every link is in two slots, and keeps the last.
  constexpr int links = 15'000;
  const Root array{mutator, make_array<Field<Link>>(mutator, 2 * links)};
  for (int i = 0; i < links; ++i) {
    const auto link = make<Link>(mutator);
    mutator.store(array, i, link);
    mutator.store(array, links + i, link);
  }
  mutator.collect();
  const auto kept = mutator.load(array, links - 1);
  for (int i = 0; i < 2 * links; ++i) mutator.store(array, i, i == 0 ? kept : nullptr);
  verify();
  count_only();
  verify();
  EXPECT_EQ(unreclaimed(), array_size_of<Slot>(2 * links) + size_of<Link>);
}

class JemallocRung : public CountingTest {};
INSTANTIATE_TEST_SUITE_P(Counting, JemallocRung,
                         testing::Values(Rung{"refcount"}, Rung{"refcount-cycles"},
                                         Rung{"refcount-deferred"}));

TEST_P(JemallocRung, SurvivorsOfOneSizeLeaveTheGapsBetweenThemToAnyOther) {
  M& mutator = start(4_MiB);
  // Fills the heap with arrays, and leaves one in each of jemalloc's slabs.
  const Root arrays{mutator, make_array<Field<Array<char>>>(mutator, 25'000)};
  std::size_t made = 0;
  const auto fill_with = [&](std::size_t length) {
    for (;; ++made) mutator.store(arrays, made, make_array<char>(mutator, length));
  };
  EXPECT_THROW(fill_with(148), OutOfMemory);
  for (std::size_t i = 0; i < made; ++i) {
    if (i % 50 != 0) mutator.store(arrays, i, nullptr);
  }
  const Bytes survivors = collect();
  {
    const Root list{mutator, make_list(mutator, 90'000)};
    EXPECT_EQ(collect(), survivors + size_of<Link> * 90'000);
  }
  EXPECT_EQ(counter("left_jemalloc"), 1);

  // What is freed joins its neighbours, whichever allocator it came from.
  for (std::size_t i = 0; i < made; i += 50) mutator.store(arrays, i, nullptr);
  for (int round = 0; round < 3; ++round) EXPECT_TRUE(make_array<char>(mutator, 2'800'000));
  verify();
}

TEST_P(JemallocRung, ASearchForCyclesInARoomyHeapLeavesReferencesAlone) {
  M& mutator = start(64_MiB, false);
  const Root weak{mutator, make_weak(mutator, make<Link>(mutator))};
  for (int ring = 0; ring < 400; ++ring) make_ring(mutator, 1000);
  const Root list{mutator, make_list(mutator, 400'000)};
  EXPECT_EQ(counter("cycle_detections") > 0, heap_->traits().reclaims_cycles);
  EXPECT_FALSE(is_cleared(weak));
}

TEST_P(JemallocRung, LargeObjectsFromBeforeTheGapsGiveBackAllTheirPages) {
  M& mutator = start(4_MiB);
  const Root arrays{mutator, make_array<Field<Array<char>>>(mutator, 100)};
  for (int i = 0; i < 100; ++i) mutator.store(arrays, i, make_array<char>(mutator, 17'000));
  // Each array now has a gap on both sides, too small for this.
  for (int i = 0; i < 100; i += 2) mutator.store(arrays, i, nullptr);
  EXPECT_THROW(make_array<char>(mutator, 1'800'000), OutOfMemory);
  ASSERT_EQ(counter("left_jemalloc"), 1);
  for (int i = 0; i < 100; ++i) mutator.store(arrays, i, nullptr);
  EXPECT_TRUE(make_array<char>(mutator, 2'800'000));
}

class RcImmixRung : public CountingTest {};
INSTANTIATE_TEST_SUITE_P(Counting, RcImmixRung, testing::Values(Rung{"rc-immix"}));

TEST_P(RcImmixRung, YoungObjectsThatDieAreNeverCounted) {
  M& mutator = start(1_MiB);
  make_ring(mutator, 1000);
  count_only();
  EXPECT_EQ(unreclaimed(), 0_B);
  EXPECT_EQ(counter("increments") + counter("decrements"), 0);
}

TEST_P(RcImmixRung, AStuckCountWaitsForTheBackupTrace) {
  M& mutator = start(1_MiB);
  {
    const Root array{mutator, make_array<Field<Link>>(mutator, 10)};
    const auto popular = make<Link>(mutator);
    for (int i = 0; i < 10; ++i) mutator.store(array, i, popular);
    count_only();
  }
  count_only();
  EXPECT_EQ(unreclaimed(), size_of<Link>);
  EXPECT_EQ(collect(), 0_B);
}

TEST_P(RcImmixRung, TheConcurrentTraceFreesCyclesAndKeepsWhatTheMutatorHides) {
  M& mutator = start(4_MiB);
  CycleRunner& cycles = heap_->cycles();
  {
    // Without its thread, the trace advances only when this one helps.
    const SafeRegion region{mutator};
    cycles.shut_down();
  }
  const Root holder{mutator, make<Link>(mutator, make_ring(mutator, 100))};
  const Root read{mutator, make_weak(mutator, make_ring(mutator, 10))};
  const Root unread{mutator, make_weak(mutator, make_ring(mutator, 1000))};
  heap_->collector().begin_cycle();
  mutator.poll();
  ASSERT_EQ(cycles.state(), CycleRunner::State::running);

  const Root young{
      mutator, make<Link>(mutator, mutator.load(holder, &Link::next), referent_of(mutator, read))};
  mutator.store(holder, &Link::next, nullptr);
  cycles.stall(mutator, Stall::Kind::assist, [&] { return counter("cycle_detections") == 1; });

  verify();
  EXPECT_FALSE(is_cleared(read));
  EXPECT_TRUE(is_cleared(unread));
  EXPECT_EQ(counter("bytes_freed_by_backup_trace"), (size_of<Link> * 1000).count);
  for (const Pause& pause : heap_->recorder().timeline().pauses) {
    EXPECT_NE(pause.kind, CollectionKind::full);
  }
}

TEST_P(RcImmixRung, SurvivorsOnEveryLineAreSlidTogether) {
  M& mutator = start(2_MiB);
  Root<Link, M> list{mutator};
  constexpr int length = 30'000;
  for (int i = 0; i < length; ++i) {
    list = make<Link>(mutator, list);
    make_array<char>(mutator, 90);
  }
  EXPECT_EQ(collect(), size_of<Link> * length);
}

}  // namespace
}  // namespace gclab
