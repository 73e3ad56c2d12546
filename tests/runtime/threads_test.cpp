#include "tests/runtime/fixture.hpp"
#include "workloads/safepoints.hpp"

namespace gclab::runtime_test {

class Locks : public HeapTest {
 protected:
  GlobalRoot<Node> shared{mutator(), node(0)};
};
GCLAB_ON_COLLECTORS(Locks, true);

TEST_P(Locks, ExcludeEachOtherWhileTheObjectMoves) {
  const auto add = [&](M& own) {
    for (int i = 0; i < 200; ++i) {
      const Lock lock{own, shared.get(own)};
      const int before = shared.get(own)->id;
      if (i % 50 == 0) own.collect();
      std::this_thread::yield();
      shared.get(own)->id = before + 1;
    }
  };
  std::vector<ManagedThread> threads;
  while (threads.size() < 4) threads.emplace_back(mutator(), "adder", add);
  threads.clear();
  EXPECT_EQ(shared.get(mutator())->id, 800);
  EXPECT_EQ(shared.get(mutator())->monitor, 0U);
}

TEST_P(Locks, EndOfANestedLockKeepsTheOuterOne) {
  std::atomic<const Thread*> rival{nullptr};
  std::optional<Lock> outer{std::in_place, mutator(), shared.get(mutator())};
  { const Lock inner{mutator(), shared.get(mutator())}; }
  ManagedThread thread{mutator(), "rival", [&](M& own) {
                         rival = &own;
                         const Lock lock{own, shared.get(own)};
                         shared.get(own)->id = 1;
                       }};
  await([&] { return rival != nullptr && rival.load()->state() == Participant::State::safe; });
  collect();
  EXPECT_EQ(shared.get(mutator())->id, 0);
  outer.reset();
  thread.join();
  EXPECT_EQ(shared.get(mutator())->id, 1);
}

TEST_P(Locks, LoopThatOnlyLocksDoesNotHoldUpAStop) {
  std::atomic<bool> is_looping{false};
  const ManagedThread looper{mutator(), "looper", [&](M& own) {
                               for (;; is_looping = true) {
                                 const Lock lock{own, shared.get(own)};
                                 if (shared.get(own)->id == 1) return;
                               }
                             }};
  await([&] { return is_looping.load(); });
  heap().inspect(mutator(), [&](StoppedWorld& /*world*/) { shared.get(mutator())->id = 1; });
}

TEST_P(Locks, WaitGivesUpEveryLevelUntilNotified) {
  const Lock outer{mutator(), shared.get(mutator())};
  Lock inner{mutator(), shared.get(mutator())};
  ManagedThread notifier{mutator(), "notifier", [&](M& own) {
                           Lock lock{own, shared.get(own)};
                           own.collect();
                           shared.get(own)->id = 1;
                           lock.notify_all();
                         }};
  inner.wait();
  EXPECT_EQ(shared.get(mutator())->id, 1);
}

class Cancellation : public Locks {};
GCLAB_ON_COLLECTORS(Cancellation, true);

TEST_P(Cancellation, UncaughtOutOfMemoryUnwindsEveryThreadAndTheHeapRecovers) {
  const GlobalRoot<Node> held{mutator(), node(1)};
  const Lock lock{mutator(), held.get(mutator())};
  const std::vector<std::function<void(M&)>> endless{
      [](M& own) {
        for (;;) own.poll();
      },
      [](M& own) { own.sleep(1h); },
      [&](M& own) {
        const Lock never{own, held.get(own)};
      },
      [&](M& own) {
        Lock{own, shared.get(own)}.wait();
      },
      [](M& own) { remove_from_queue(own, make<ReferenceQueue>(own)); }};
  std::atomic<std::size_t> started{0}, cancelled{0};
  std::vector<ManagedThread> threads;
  threads.reserve(endless.size() + 1);
  for (const auto& body : endless) {
    threads.emplace_back(mutator(), "endless", [&](M& own) {
      ++started;
      EXPECT_THROW(body(own), Cancelled);
      ++cancelled;
    });
  }
  await([&] { return started == endless.size(); });
  threads.emplace_back(mutator(), "greedy", [](M& own) { make_array<char>(own, 1 << 30); });
  threads.clear();
  EXPECT_EQ(cancelled, endless.size());
  EXPECT_THROW(std::rethrow_exception(heap().recover()), OutOfMemory);
  EXPECT_EQ(node(2)->id, 2);
}

TEST_P(Cancellation, ReachesAThreadThatStartsAfterItAndKeepsTheFirstFailure) {
  ManagedThread{mutator(), "first", [](M& /*own*/) { throw InputError{"first"}; }}.join();
  ManagedThread{mutator(), "second", [](M& /*own*/) { throw VerificationFault{"second"}; }}.join();
  ManagedThread{mutator(), "late", [](M& own) { EXPECT_THROW(own.poll(), Cancelled); }}.join();
  EXPECT_THROW(std::rethrow_exception(heap().recover()), InputError);
}

/// No bound from above on a time: a busy machine may delay any thread.
class TimeToSafepoint : public HeapTest {
 protected:
  Timeline stop_beside(const Bystanders::Plan& plan) {
    Bystanders bystanders{heap()};
    bystanders.start(mutator(), plan);
    // Seen from inside a stop, a thread is `safe` only if it was in its region all along.
    for (bool asleep = !plan.safe_regions; !asleep;) {
      heap().inspect(mutator(), [&](StoppedWorld& world) {
        asleep = std::ranges::count(world.threads(), Participant::State::safe, &Thread::state) ==
                 plan.sleepers;
      });
    }
    for (int stop = 0; stop < 4; ++stop) {
      mutator().sleep(1ms);
      collect_young();
    }
    return heap().recorder().timeline();
  }
  static ThreadRecord record_of(const Timeline& timeline, std::string_view name) {
    return timeline.threads.at(std::ranges::find(timeline.threads, name, &ThreadRecord::name) -
                               timeline.threads.begin());
  }
};
GCLAB_ON_COLLECTORS(TimeToSafepoint, info.traits.reclaims);

TEST_P(TimeToSafepoint, SleeperInASafeRegionAddsNothingAndARarePollerIsNamed) {
  const Timeline timeline = stop_beside(
      {.rare_pollers = 1, .sleepers = 1, .poll_interval = 20ms, .sleep = 1h, .safe_regions = true});
  EXPECT_EQ(record_of(timeline, "sleeps-safely").times_awaited, 0U);
  const Pause longest = std::ranges::max(timeline.pauses, {}, &Pause::time_to_safepoint);
  EXPECT_EQ(timeline.threads.at(longest.straggler).name, "polls-every-20ms");
  EXPECT_EQ(record_of(timeline, "polls-every-20ms").max_time_to_safepoint,
            longest.time_to_safepoint);
  EXPECT_GE(longest.length, longest.time_to_safepoint);
}

TEST_P(TimeToSafepoint, SleeperOutsideASafeRegionIsWaitedFor) {
  const Timeline timeline = stop_beside({.sleepers = 1, .sleep = 10ms, .safe_regions = false});
  EXPECT_GT(record_of(timeline, "sleeps-unsafely").times_awaited, 0U);
}

}  // namespace gclab::runtime_test
