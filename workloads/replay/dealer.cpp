#include "workloads/replay/dealer.hpp"

#include <algorithm>
#include <utility>

namespace gclab::replay {
namespace {

/// Longer rounds wake the threads less often. Shorter ones stay in the cache, and let no thread
/// run far ahead of the others, which would change the live size.
constexpr std::size_t round_length = 8192;
constexpr std::size_t most_waiting_events = 4 * round_length;

}  // namespace

Dealer::Dealer(Thread& thread, recording::Reader& reader, Stage& stage, int pace)
    : thread_(thread),
      reader_(reader),
      stage_(stage),
      pace_(pace),
      hands_(stage.lanes.size()),
      current_(hands_.data()) {}

Dealer::~Dealer() {
  for (Lane& lane : stage_.lanes) lane.close();
}

void Dealer::deal(const std::function<void(std::size_t)>& start) {
  for (bool has_more = true; has_more;) {
    has_more = decode_round();
    hand_over(start);
    if (const Duration left = time_left(); left > Duration{}) thread_.sleep(left);
    await_fewer_events_than(most_waiting_events);
  }
  await_fewer_events_than(1);
}

void Dealer::await_fewer_events_than(std::size_t count) {
  stage_.awaited_events = count;
  thread_.heap().wait(thread_, [&] { return stage_.waiting_events < count; });
  stage_.awaited_events = 0;
}

bool Dealer::decode_round() {
  using recording::Op;
  const SafeRegion region{thread_};  // So that no pause includes decoding.
  for (std::size_t count = 0; count < round_length; ++count) {
    const recording::Event& event = reader_.next();
    switch (event.op) {
      case Op::end:
        return false;
      case Op::thread:
        current_ = &hands_[event.index];
        break;
      case Op::await:
        await(event.index);
        break;
      case Op::time:
        recorded_time_ += std::chrono::microseconds{event.count};
        if (time_left() > Duration{}) return true;
        break;
      case Op::exit:
        break;
      default:
        add(event);
    }
  }
  return true;
}

void Dealer::add(const recording::Event& event) {
  Batch& batch = current_->batch;
  batch.events.push_back(event);
  batch.roots = std::max({batch.roots, event.object.root() + 1, event.other.root() + 1});
  current_->needs_mark = true;
}

void Dealer::await(std::uint32_t thread) {
  Hand& awaited = hands_[thread];
  if (std::exchange(awaited.needs_mark, false)) {
    awaited.batch.events.push_back({.op = recording::Op::thread});
    ++awaited.marks;
  }
  add({.op = recording::Op::await, .index = thread, .count = awaited.marks});
}

void Dealer::hand_over(const std::function<void(std::size_t)>& start) {
  for (std::size_t lane = 0; lane < hands_.size(); ++lane) {
    Hand& hand = hands_[lane];
    const std::size_t length = hand.batch.events.size();
    if (length == 0) continue;
    if (!std::exchange(hand.has_started, true)) start(lane);
    stage_.waiting_events += length;
    stage_.lanes[lane].add(std::exchange(hand.batch, {}));
  }
  const std::lock_guard lock{stage_.played_mutex};
  stage_.played.clear();
}

Duration Dealer::time_left() const {
  if (pace_ == 0) return {};
  return start_ + recorded_time_ * 100 / pace_ - Clock::now();
}

}  // namespace gclab::replay
