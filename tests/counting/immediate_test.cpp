#include <atomic>
#include <latch>
#include <thread>
#include <vector>

#include "tests/counting/fixture.hpp"

namespace gclab {
namespace {

class Immediate : public CountingTest {
 protected:
  std::uint64_t count(const Pointer auto& pointer) {
    return heap_->collector().count_of(pointer.object()).value();
  }
};

INSTANTIATE_TEST_SUITE_P(Counting, Immediate,
                         testing::Values(Rung{"refcount"}, Rung{"refcount-cycles"}));

TEST_P(Immediate, RootsAndFieldsHoldCountsAndBareRefsDoNot) {
  M& mutator = start(1_MiB);
  const Root holder{mutator, make<Link>(mutator)};
  const auto bare = make<Link>(mutator);
  EXPECT_EQ(count(bare), 0);
  Root root{mutator, bare};
  mutator.store(holder, &Link::next, bare);
  EXPECT_FALSE(mutator.compare_and_swap(holder, &Link::cargo, holder, bare));
  EXPECT_EQ(count(bare), 2);
  root = nullptr;
  EXPECT_TRUE(mutator.compare_and_swap(holder, &Link::next, bare, nullptr));
  EXPECT_EQ(count(bare), 0);
}

TEST_P(Immediate, AnObjectWhoseCountWasZeroCanBeStoredAgain) {
  M& mutator = start(1_MiB);
  const Root holder{mutator, make_list(mutator, 3)};
  const auto second = mutator.load(holder, &Link::next);
  mutator.store(holder, &Link::next, nullptr);
  mutator.store(holder, &Link::cargo, second);
  mutator.barriers().at_safepoint();
  EXPECT_EQ(collect(), size_of<Link> * 3);
}

TEST_P(Immediate, ADroppedMillionNodeListShowsAsACascadeInTheTimeline) {
  M& mutator = start(64_MiB, /*checked=*/false);
  Root list{mutator, make_list(mutator, 1'000'000)};
  heap_->recorder().restart_clock();
  list = nullptr;
  mutator.barriers().at_safepoint();

  const Timeline timeline = heap_->recorder().timeline();
  EXPECT_TRUE(timeline.pauses.empty());
  ASSERT_EQ(timeline.stalls.size(), 1);
  EXPECT_EQ(timeline.stalls[0].kind, Stall::Kind::free_cascade);
  EXPECT_EQ(unreclaimed(), 0_B);
}

TEST_P(Immediate, GarbageIsFreedPromptlyWithoutAStop) {
  M& mutator = start(64_MiB);
  for (int i = 0; i < 500; ++i) make_list(mutator, 100);
  EXPECT_EQ(heap_->collections(), 0);
  EXPECT_LT(unreclaimed(), 64_KiB);
}

TEST_P(Immediate, AThreadThatOnlyOverwritesStillFrees) {
  M& mutator = start(4_MiB);
  constexpr int length = 20'000;
  const Root array{mutator, make_array<Field<Link>>(mutator, length)};
  for (int i = 0; i < length; ++i) mutator.store(array, i, make<Link>(mutator));
  for (int i = 0; i < length; ++i) {
    mutator.store(array, i, nullptr);
    mutator.poll();
  }
  EXPECT_LE(unreclaimed(), array.object().size() + size_of<Link> * 1024);
}

TEST_P(Immediate, ACascadeSparesAChildThatAnotherThreadHasJustRead) {
  M& mutator = start(4_MiB);
  GlobalRoot<Link> shared{mutator, make<Link>(mutator)};
  shared.get(mutator)->value = 7;
  // The child's other count is from a parent that is dead, and may be freed without waiting.
  make<Link>(mutator, shared.get(mutator));

  std::latch has_read{1};
  std::latch may_finish{1};
  ManagedThread reader{mutator, "reader", [&](M& self) {
                         const auto child = shared.get(self);
                         has_read.count_down();
                         may_finish.wait();
                         EXPECT_EQ(child->value, 7);
                       }};
  has_read.wait();
  const ObjectRef child = shared.get(mutator).object();
  shared.set(mutator, nullptr);
  mutator.barriers().at_safepoint();
  EXPECT_EQ(heap_->collector().count_of(child), 0);
  may_finish.count_down();
  reader.join();
  EXPECT_EQ(collect(), 0_B);
}

TEST_P(Immediate, AThreadThatHoldsUpTheEpochCausesAStopBeforeTheListsGrowLong) {
  M& mutator = start(16_MiB);
  std::latch started{1};
  std::atomic<int> dropped{0};
  int dropped_at_stop = 0;
  ManagedThread laggard{mutator, "laggard", [&](M& /*self*/) {
                          started.count_down();
                          // Runs without a poll for as long as the other thread gets on.
                          do {
                            dropped_at_stop = dropped;
                            std::this_thread::sleep_for(std::chrono::milliseconds{20});
                          } while (dropped != dropped_at_stop);
                        }};
  started.wait();
  for (; heap_->collections() == 0 && dropped < 100'000; ++dropped) {
    const Root root{mutator, make<Link>(mutator)};
  }
  laggard.join();
  EXPECT_LT(dropped_at_stop, 20'000);
}

}  // namespace
}  // namespace gclab
