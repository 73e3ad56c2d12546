#include "safepoint/safepoints.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "tests/safepoint/widened_races.hpp"

namespace gclab {
namespace {

using namespace std::chrono_literals;
using State = Participant::State;

void await(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(100us);
}

void poll(Participant& self) {
  if (self.has_requests()) self.respond();
}

/// A thread that runs `prologue`, and then polls until it is destroyed.
class Poller {
 public:
  Poller(
      Safepoints& safepoints, const std::string& name,
      const std::function<void(Participant&)>& prologue = [](Participant& /*self*/) {})
      : thread_([this, &safepoints, name, prologue](const std::stop_token& stop) {
          Participant self{safepoints, name};
          self_ = &self;
          prologue(self);
          await([&] {
            poll(self);
            ++polls_;
            return stop.stop_requested();
          });
        }) {
    await([&] { return self_ != nullptr; });
  }

  Participant& participant() const { return *self_; }
  State state() const { return participant().state(); }
  void await_progress() const {
    await([&, before = polls_.load()] { return polls_ > before + 1; });
  }

 private:
  std::atomic<Participant*> self_{nullptr};
  std::atomic<int> polls_{0};
  std::jthread thread_;
};

std::vector<std::string> names_of_arrivals(const Stop& stop) {
  std::vector<std::string> names;
  for (const Stop::Arrival& arrival : stop.arrivals()) names.push_back(arrival.thread->name());
  return names;
}

TEST(Safepoints, AStopHoldsEveryOtherThreadUntilItEnds) {
  Safepoints safepoints;
  const Poller first{safepoints, "first"}, second{safepoints, "second"};
  Participant self{safepoints, "self"};
  {
    const Turn turn{safepoints, &self};
    const Stop stop{turn};
    EXPECT_EQ(stop.threads().size(), 3);
    EXPECT_EQ(first.state(), State::stopped);
    EXPECT_EQ(second.state(), State::stopped);
    EXPECT_FALSE(self.has_requests());
  }
  first.await_progress();
  second.await_progress();
}

TEST(Safepoints, AThreadInASafeRegionIsNotWaitedForAndIsBlockedOnLeaving) {
  Safepoints safepoints;
  std::atomic<bool> leave{false}, has_left{false};
  const Poller thread{safepoints, "native", [&](Participant& self) {
                        self.enter_safe_region();
                        await([&] { return leave.load(); });
                        self.leave_safe_region();
                        has_left = true;
                      }};
  await([&] { return thread.state() == State::safe; });
  {
    const Turn turn{safepoints, nullptr};
    const Stop stop{turn};
    EXPECT_THAT(stop.arrivals(), testing::IsEmpty());
    leave = true;
    await([&] { return thread.state() == State::blocked; });
    EXPECT_FALSE(has_left);
  }
  thread.await_progress();
}

TEST(Safepoints, ArrivalsComeInOrderAndTheStragglerLast) {
  Safepoints safepoints;
  const Poller prompt{safepoints, "prompt"};
  const Poller late{safepoints, "late", [&](Participant& /*self*/) {
                      await([&] { return prompt.state() == State::stopped; });
                    }};
  const Turn turn{safepoints, nullptr};
  EXPECT_THAT(names_of_arrivals(Stop{turn}), testing::ElementsAre("prompt", "late"));
}

TEST(Safepoints, AThreadArrivesWhenItEntersASafeRegionNotWhenItTriesToLeave) {
  Safepoints safepoints;
  std::atomic<Participant*> second{nullptr};
  const Poller early{safepoints, "early", [&](Participant& self) {
                       await([&] { return self.has_requests(); });
                       self.enter_safe_region();
                       await([&] { return second.load()->state() == State::stopped; });
                       self.leave_safe_region();
                     }};
  const Poller middle{safepoints, "middle", [&](Participant& self) {
                        await([&] { return early.state() == State::safe && self.has_requests(); });
                      }};
  second = &middle.participant();
  const Poller late{safepoints, "late", [&](Participant& /*self*/) {
                      await([&] { return early.state() == State::blocked; });
                    }};
  const Turn turn{safepoints, nullptr};
  EXPECT_THAT(names_of_arrivals(Stop{turn}), testing::ElementsAre("early", "middle", "late"));
}

TEST(Safepoints, AThreadThatNeverPollsIsNamedAndStillWaitedFor) {
  std::atomic<bool> complained{false};
  Safepoints safepoints{1ms, [&](const Participant& thread, std::chrono::milliseconds waited) {
                          Safepoints::complain_on_stderr(thread, waited);
                          complained = true;
                        }};
  const Poller thread{safepoints, "tight-loop",
                      [&](Participant& /*self*/) { await([&] { return complained.load(); }); }};
  testing::internal::CaptureStderr();
  const Turn turn{safepoints, nullptr};
  const Stop stop{turn};
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::HasSubstr("'tight-loop' has not reached a safepoint in 1 ms"));
  EXPECT_EQ(thread.state(), State::stopped);
  EXPECT_THAT(names_of_arrivals(stop), testing::ElementsAre("tight-loop"));
}

TEST(Safepoints, AThreadThatExitsInsteadOfPollingEndsTheWait) {
  Safepoints safepoints;
  std::atomic<bool> started{false};
  std::jthread thread{[&] {
    const Participant self{safepoints, "leaver"};
    started = true;
    await([&] { return self.has_requests(); });
  }};
  await([&] { return started.load(); });
  {
    const Turn turn{safepoints, nullptr};
    EXPECT_THAT(names_of_arrivals(Stop{turn}), testing::ElementsAre("leaver"));
  }
  thread.join();
  EXPECT_THAT(Turn(safepoints, nullptr).threads(), testing::IsEmpty());
}

TEST(Safepoints, AHandshakeHoldsOneThreadWhileTheOthersRun) {
  Safepoints safepoints;
  const Poller held{safepoints, "held"}, other{safepoints, "other"};
  Participant self{safepoints, "self"};
  const Turn turn{safepoints, &self};
  int operations = 0;
  turn.handshake(held.participant(), [&] {
    other.await_progress();
    EXPECT_EQ(held.state(), State::stopped);
    ++operations;
  });
  turn.handshake(self, [&] { ++operations; });
  EXPECT_EQ(operations, 2);
  held.await_progress();
}

TEST(Safepoints, AHandshakeThatThrowsReleasesItsThread) {
  Safepoints safepoints;
  const Poller held{safepoints, "held"};
  const Turn turn{safepoints, nullptr};
  EXPECT_THROW(turn.handshake(held.participant(), [] { throw std::domain_error{"operation"}; }),
               std::domain_error);
  held.await_progress();
}

TEST(Safepoints, AnArmedPollTakesItsSlowPathOnce) {
  Safepoints safepoints;
  Participant self{safepoints, "self"};
  EXPECT_FALSE(self.has_requests());
  self.enter_safe_region();
  safepoints.arm_all_polls();
  self.leave_safe_region();
  EXPECT_TRUE(self.has_requests());
  self.respond();
  EXPECT_FALSE(self.has_requests());
}

TEST(Safepoints, AGracePeriodWaitsForRunningThreadsOnly) {
  Safepoints safepoints;
  Participant self{safepoints, "self"}, reader{safepoints, "reader"}, idle{safepoints, "idle"};
  idle.enter_safe_region();
  const std::uint64_t over = safepoints.epoch() + 2;
  for (int attempt = 0; attempt < 10; ++attempt) safepoints.try_advance_epoch(self);
  EXPECT_LT(safepoints.epoch(), over);
  EXPECT_TRUE(reader.has_requests());

  reader.respond();
  EXPECT_TRUE(safepoints.try_advance_epoch(self));
  EXPECT_EQ(safepoints.epoch(), over);
  idle.leave_safe_region();
}

/// Each thread polls, passes through safe regions, stops the world, shakes hands, and starts anew.
/// The counters are plain, so ThreadSanitizer checks that being held orders their uses.
void expect_exclusion(int threads, int rounds) {
  Safepoints safepoints;
  std::vector<int> users(threads);
  const auto use = [&](const Participant& owner) {
    EXPECT_EQ(++users[owner.id()], 1);
    delicate_point();
    --users[owner.id()];
  };
  const auto take_part = [&](int id) {
    std::optional<Participant> self{std::in_place, safepoints, "thread", id};
    for (int round = id; round < id + rounds; ++round) {
      use(*self);
      poll(*self);
      use(*self);
      self->enter_safe_region();
      self->leave_safe_region();
      use(*self);
      if (round % 16 == 5) self.emplace(safepoints, "successor", id);
      if (round % 8 != 0) continue;
      const Turn turn{safepoints, &*self};
      if (round % 16 == 0) {
        const Stop stop{turn};
        for (const Participant* thread : stop.threads()) use(*thread);
      } else {
        Participant& other = *turn.threads()[round / 16 % turn.threads().size()];
        turn.handshake(other, [&] { use(other); });
      }
    }
  };
  std::vector<std::jthread> running;
  running.reserve(threads);
  for (int id = 0; id < threads; ++id) running.emplace_back(take_part, id);
}

TEST(Safepoints, NoHeldThreadRuns) { expect_exclusion(3, 20'000); }

TEST(Safepoints, NoHeldThreadRunsWhenRacesAreWidened) {
  const WidenedRaces races;
  expect_exclusion(4, 500);
}

TEST(Safepoints, NoHeldThreadRunsAmong256) {
  const WidenedRaces races;
  expect_exclusion(256, 4);
}

}  // namespace
}  // namespace gclab
