// Threads that race with each other and with collections.

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <latch>
#include <numeric>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <thread>
#include <vector>

#include "runtime/global_root.hpp"
#include "tests/collectors/every_collector.hpp"
#include "tests/collectors/shapes.hpp"
#include "tests/safepoint/widened_races.hpp"

namespace gclab {
namespace {

using State = Participant::State;

struct Box : Lockable {
  Field<Node> content;
  static constexpr std::tuple references{&Box::content};
};

/// Lets one thread watch another's state.
class Watched {
 public:
  void announce(const Participant& thread) { thread_ = &thread; }
  bool has_started() const { return thread_ != nullptr; }
  bool is(State state) const { return has_started() && thread_.load()->state() == state; }

 private:
  std::atomic<const Participant*> thread_{nullptr};
};

void poll_until(M& mutator, const std::atomic<bool>& done) {
  await_without_polling([&] {
    mutator.poll();
    return done.load();
  });
}

COLLECTOR_TEST(TheWaitForALoopThatNeverPollsIsTimeToSafepoint, one) {
  if (!subject.traits().reclaims) GTEST_SKIP() << "it never stops the world";
  TestHeap test{subject, 2_MiB};
  std::array<Watched, 2> threads;
  std::atomic<bool> done{false};
  Clock::time_point still_running;
  test.run_threads(
      2,
      [&](M& mutator, int index) {
        threads[index].announce(mutator);
        if (index == 1) {
          await_without_polling([&] { return threads[0].is(State::stopped); });
          still_running = Clock::now();
        }
        poll_until(mutator, done);
      },
      [&] {
        await(test.mutator, [&] { return threads[0].has_started() && threads[1].has_started(); });
        test.mutator.collect(CollectionKind::young);
        done = true;
      });
  const Timeline timeline = test.heap.recorder().timeline();
  const Pause& pause = timeline.pauses.at(0);
  const ThreadRecord& straggler = timeline.threads.at(pause.straggler);
  EXPECT_EQ(straggler.name, "thread-1");
  EXPECT_GE(straggler.max_time_to_safepoint, pause.time_to_safepoint);
  EXPECT_GE(pause.start + pause.time_to_safepoint, test.heap.recorder().time_of(still_running));
  EXPECT_GE(pause.length, pause.time_to_safepoint);
}

COLLECTOR_TEST(AVeryLargeArrayIsZeroedAndCopiedInPiecesBetweenCollections, one) {
  if (!subject.traits().reclaims) GTEST_SKIP() << "it never stops the world";
  constexpr std::size_t length = scaled(1'000'000, 200'000);
  constexpr Bytes size = array_size_of<int>(length);
  TestHeap test{subject, size * 8, Checks::poison};
  M& mutator = test.mutator;
  const auto expect_polls = [&](const auto& work) {
    test.collect_at_every_poll(true);
    const std::uint64_t before = test.heap.collections();
    work();
    test.collect_at_every_poll(false);
    EXPECT_GE(test.heap.collections() - before, size / 256_KiB);
  };

  // What a collection must not take for references, where the new array will lie.
  std::ranges::fill(make_array<int>(mutator, length)->elements(), -3);
  test.collect_both_ways();
  expect_polls([&] {
    const auto table = make_array<Field<Node>>(mutator, length);
    EXPECT_TRUE(std::ranges::none_of(table->elements(),
                                     [](Field<Node>& field) { return bool{field.raw().get()}; }));
  });

  const Root numbers{mutator, make_array<int>(mutator, length)};
  std::iota(numbers->elements().begin(), numbers->elements().end(), 0);
  expect_polls([&] { mutator.copy(numbers, 0, numbers, 1, length - 1); });
  EXPECT_TRUE(
      std::ranges::equal(numbers->elements().subspan(1), std::views::iota(0, int{length - 1})));
}

COLLECTOR_TEST(AThreadThatStartsDuringAStopWaitsForItsEnd, one) {
  TestHeap test{subject, 2_MiB};
  std::atomic<bool> has_run{false};
  std::optional<ManagedThread> newcomer;
  test.heap.inspect(test.mutator, [&](StoppedWorld& /*world*/) {
    newcomer.emplace(test.mutator, "newcomer", [&](M& mutator) {
      has_run = true;
      make_list(mutator, 10);
    });
    await_without_polling(
        [&] { return test.heap.recorder().timeline().threads.back().name == "newcomer"; });
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
    EXPECT_FALSE(has_run);
  });
  newcomer->join();
  EXPECT_TRUE(has_run);
}

COLLECTOR_TEST(AThreadThatExitsDuringAStopHandsOverItsStores, one) {
  if (!subject.traits().reclaims) GTEST_SKIP() << "it never stops the world";
  constexpr int stores = 100;
  TestHeap test{subject, 2_MiB};
  const GlobalRoot<Table> table{test.mutator, make_array<Field<Node>>(test.mutator, stores)};
  test.mutator.collect();
  std::array<Watched, 2> threads;
  std::atomic<bool> done{false};
  test.run_threads(
      2,
      [&](M& mutator, int index) {
        for (int i = 0; index == 1 && i < stores; ++i) {
          const NodeRef list = make_list(mutator, 3);
          mutator.store(table.get(mutator), i, list);
        }
        threads[index].announce(mutator);
        if (index == 0) return poll_until(mutator, done);
        await_without_polling([&] { return threads[0].is(State::stopped); });
      },
      [&] {
        await(test.mutator, [&] { return threads[0].has_started() && threads[1].has_started(); });
        test.mutator.collect(CollectionKind::young);
        done = true;
      });
  churn(test.mutator, 64_KiB);
  for (int i = 0; i < stores; ++i) {
    ASSERT_EQ(checked_length(test.mutator, test.mutator.load(table.get(test.mutator), i)), 3);
  }
  test.expect_whole();
}

COLLECTOR_TEST(ThreadsStartAndExitAmidCollections, several) {
  constexpr int parents = 4;
  constexpr int children = scaled(25, 6);
  const WidenedRaces races;
  TestHeap test{subject, 2_MiB};
  const GlobalRoot<Table> table{test.mutator,
                                make_array<Field<Node>>(test.mutator, parents * children)};
  test.mutator.collect();
  test.run_threads(parents, [&](M& parent, int index) {
    for (int slot = index * children; slot < (index + 1) * children; ++slot) {
      const ManagedThread child{parent, "child", [&](M& mutator) {
                                  const NodeRef list = make_list(mutator, 20);
                                  mutator.store(table.get(mutator), slot, list);
                                }};
      parent.collect(CollectionKind::young);
    }
  });
  for (int i = 0; i < parents * children; ++i) {
    ASSERT_EQ(checked_length(test.mutator, test.mutator.load(table.get(test.mutator), i)), 20);
  }
  test.expect_whole();
}

COLLECTOR_TEST(ThreadsThatFailToAllocateAtOnceShareOneCollection, one) {
  if (!subject.traits().reclaims) GTEST_SKIP() << "it never makes room";
  constexpr int count = 8;
  TestHeap test{subject, 1_MiB, Checks::poison};
  std::array<Watched, count> threads;
  std::atomic<bool> heap_is_full{false}, go{false};
  std::size_t pauses_before = 0;
  const auto all = [&](const auto& condition) { return std::ranges::all_of(threads, condition); };
  test.run_threads(
      count,
      [&](M& mutator, int index) {
        await(mutator, [&] { return heap_is_full.load(); });
        threads[index].announce(mutator);
        await_without_polling([&] { return go.load(); });
        EXPECT_EQ(checked_length(mutator, make_list(mutator, 200)), 200);
      },
      [&] {
        Lists garbage{test.mutator};
        garbage.fill_heap();
        garbage.shrink_to(0);
        heap_is_full = true;
        await(test.mutator, [&] { return all([](auto& thread) { return thread.has_started(); }); });
        // Nobody can collect until each thread has either failed or finished.
        const Turn turn{test.heap.safepoints(), &test.mutator};
        pauses_before = test.heap.recorder().pauses();
        go = true;
        await_without_polling(
            [&] { return all([](auto& thread) { return thread.is(State::safe); }); });
      });
  if (!subject.traits().concurrent) {
    EXPECT_LE(test.heap.recorder().pauses() - pauses_before, 1);
  }
}

COLLECTOR_TEST(NoThreadRunsOutOfMemoryBecauseOthersTookTheSpaceFirst, several) {
  TestHeap test{subject, subject.recycling(4_MiB), Checks::poison};
  test.run_threads(8, [&](M& mutator, int index) {
    const std::size_t length = index == 0 ? 300'000 : 40'000;
    for (int round = 0; round < scaled(200, 15); ++round) {
      ASSERT_EQ(make_array<char>(mutator, length)->length, length);
    }
  });
  test.expect_whole();
}

COLLECTOR_TEST(AStopEndsThoughOneThreadHoldsALockAndAnotherWaitsForIt, one) {
  TestHeap test{subject, 2_MiB};
  make_list(test.mutator, 10);
  const GlobalRoot<Box> box{test.mutator, make<Box>(test.mutator)};
  std::array<Watched, 2> threads;
  std::atomic<bool> collected{false};
  test.run_threads(
      2,
      [&](M& mutator, int index) {
        if (index == 0) {
          const Lock lock{mutator, box.get(mutator)};
          threads[0].announce(mutator);
          poll_until(mutator, collected);
          const NodeRef list = make_list(mutator, 3);
          mutator.store(box.get(mutator), &Box::content, list);
        } else {
          await(mutator, [&] { return threads[0].has_started(); });
          threads[1].announce(mutator);
          const Lock lock{mutator, box.get(mutator)};
          EXPECT_EQ(checked_length(mutator, mutator.load(box.get(mutator), &Box::content)), 3);
        }
      },
      [&] {
        await(test.mutator, [&] { return threads[1].is(State::safe); });
        test.collect_both_ways();
        test.expect_whole();
        collected = true;
      });
}

COLLECTOR_TEST(ThreadsTakeTurnsThroughWaitAndNotifyWhileTheLockMoves, one) {
  constexpr int count = 4;
  constexpr int turns = scaled(400, 60);
  TestHeap test{subject, 2_MiB, Checks::verify, 5};
  const GlobalRoot<Box> shared{test.mutator, make<Box>(test.mutator)};
  test.run_threads(count, [&](M& mutator, int index) {
    const Root box{mutator, shared.get(mutator)};
    const auto list = [&] { return mutator.load(box, &Box::content); };
    for (int turn = index; turn < turns; turn += count) {
      const Lock outer{mutator, box};
      Lock nested{mutator, box};
      while ((list() ? list()->value : 0) != turn) nested.wait();
      mutator.store(box, &Box::content, make_node(mutator, turn + 1, list()));
      nested.notify_all();
    }
  });
  M& mutator = test.mutator;
  EXPECT_EQ(checked_length(mutator, mutator.load(shared.get(mutator), &Box::content)), turns);
}

COLLECTOR_TEST(AThreadLeavingASafeRegionIsWaitedForOrBlocked, one) {
  const WidenedRaces races;
  TestHeap test{subject, 2_MiB};
  std::atomic<int> touching_the_heap{0};
  test.run_threads(4, [&](M& mutator, int index) {
    const Root list{mutator, make_list(mutator, 10)};
    for (int round = 0; round < scaled(200, 40); ++round) {
      { const SafeRegion region{mutator}; }
      ++touching_the_heap;
      delicate_point();
      EXPECT_EQ(checked_length(mutator, list), 10);
      --touching_the_heap;
      if (round % 4 != index) continue;
      mutator.collect(CollectionKind::young);
      test.heap.inspect(mutator, [&](StoppedWorld& /*world*/) {
        delicate_point();
        EXPECT_EQ(touching_the_heap, 0);
      });
    }
  });
}

COLLECTOR_TEST(AnObjectJustReadOutlivesARacingOverwriteOfItsLastReference, several) {
  constexpr int rounds = scaled(60'000, 4000);
  TestHeap test{subject, subject.recycling(scaled(4_MiB, 1_MiB)), Checks::poison};
  const GlobalRoot<Node> shared{test.mutator, make<Node>(test.mutator)};
  test.run_threads(4, [&](M& mutator, int index) {
    const Root holder{mutator, shared.get(mutator)};
    for (std::int64_t round = 1; round <= rounds; ++round) {
      const std::int64_t unique = round * 4 + index;
      mutator.store(holder, &Node::next, make_node(mutator, unique, make_node(mutator, -unique)));
      const NodeRef seen = mutator.load(holder, &Node::next);
      const std::int64_t value = seen->value;
      if (round % 500 == 0) std::this_thread::yield();
      const Root kept{mutator, seen};
      mutator.poll();
      ASSERT_EQ(kept->value, value);
      ASSERT_EQ(mutator.load(kept, &Node::next)->value, -value);
    }
  });
  test.expect_whole();
  if (subject.traits().reclaims) {
    EXPECT_EQ(test.unreclaimed(), size_of<Node> * 3);
  }
}

COLLECTOR_TEST(RacingCompareAndSwapsLoseNoNode, several) {
  constexpr int count = 4;
  constexpr int pushes = scaled(20'000, 1500);
  TestHeap test{subject, subject.recycling(scaled(8_MiB, 1_MiB)), Checks::poison, pushes / 2};
  const GlobalRoot<Node> shared{test.mutator, make<Node>(test.mutator)};
  test.run_threads(count, [&](M& mutator, int /*index*/) {
    const Root stack{mutator, shared.get(mutator)};
    for (int pushed = 0; pushed < pushes;) {
      const Root top{mutator, mutator.load(stack, &Node::next)};
      const NodeRef node = make_node(mutator, top ? top->value + 1 : 1, top);
      if (mutator.compare_and_swap(stack, &Node::next, top, node)) ++pushed;
    }
  });
  M& mutator = test.mutator;
  EXPECT_EQ(checked_length(mutator, mutator.load(shared.get(mutator), &Node::next)),
            count * pushes);
  test.expect_whole();
}

COLLECTOR_TEST(TwoHundredAndFiftySixMutatorsShareASmallHeap, several) {
  constexpr int count = 256;
  TestHeap test{subject, subject.recycling(scaled(16_MiB, 8_MiB)), Checks::poison};
  const GlobalRoot<Table> table{test.mutator, make_array<Field<Node>>(test.mutator, count)};
  std::latch all_started{count}, all_stored{count};
  test.run_threads(count, [&](M& mutator, int index) {
    const auto meet = [&](std::latch& latch) {
      const SafeRegion region{mutator};
      latch.arrive_and_wait();
    };
    const Root own{mutator, make_list(mutator, index + 1)};
    meet(all_started);
    EXPECT_NO_THROW(churn(mutator, scaled(256_KiB, 36_KiB)));
    mutator.store(table.get(mutator), index, own);
    meet(all_stored);
    const int other = (index + 1) % count;
    EXPECT_EQ(checked_length(mutator, mutator.load(table.get(mutator), other)), other + 1);
  });
  test.expect_whole();
}

COLLECTOR_TEST(AFailureUnwindsThreadsThatPollAllocateSleepOrWait, one) {
  TestHeap test{subject, subject.recycling(2_MiB)};
  const GlobalRoot<Box> box{test.mutator, make<Box>(test.mutator)};
  const std::vector<std::function<void(M&)>> for_ever{
      [](M& mutator) { poll_until(mutator, false); },
      [](M& mutator) { await_without_polling([&] { return !make<Node>(mutator); }); },
      [](M& mutator) { mutator.sleep(std::chrono::hours{1}); },
      [&](M& mutator) {
        Lock{mutator, box.get(mutator)}.wait();
      }};
  std::atomic<std::size_t> started{0};
  test.run_threads(static_cast<int>(for_ever.size()) + 1, [&](M& mutator, std::size_t index) {
    const Root dropped{mutator, make_list(mutator, 10)};
    if (index == for_ever.size()) {
      await(mutator, [&] { return started == for_ever.size(); });
      throw std::domain_error{"the cause"};
    }
    ++started;
    EXPECT_THROW(for_ever[index](mutator), Cancelled) << index;
  });
  EXPECT_THROW(std::rethrow_exception(test.heap.recover()), std::domain_error);
  if (subject.traits().reclaims) {
    EXPECT_EQ(test.unreclaimed(), size_of<Box>);
  }
}

}  // namespace
}  // namespace gclab
