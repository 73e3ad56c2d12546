#include "workloads/replay/lane.hpp"

#include <fmt/core.h>

#include <utility>

#include "safepoint/spin.hpp"
#include "workloads/program_error.hpp"

namespace gclab::replay {

void Lane::add(Batch batch) {
  const std::lock_guard lock{mutex_};
  queue_.push_back(std::move(batch));
  has_batch_.notify_one();
}

void Lane::close() {
  const std::lock_guard lock{mutex_};
  is_closed_ = true;
  has_batch_.notify_one();
  has_mark_.notify_all();
}

const Batch* Lane::next(Thread& player, Stage& stage) {
  const std::size_t length = current_.events.size();
  {
    const std::lock_guard lock{stage.played_mutex};
    stage.played.push_back(std::exchange(current_, {}));
  }
  const std::size_t left = stage.waiting_events -= length;
  if (left < stage.awaited_events) player.heap().wake_waiters();
  {
    const SafeRegion region{player};
    std::unique_lock lock{mutex_};
    has_batch_.wait(lock, [this] { return is_closed_ || !queue_.empty(); });
    if (is_closed_) return nullptr;
    current_ = std::move(queue_.front());
    queue_.pop_front();
  }
  player.pass_safepoint();
  return &current_;
}

void Lane::pass_mark() {
  ++marks_;
  if (sleepers_ == 0) return;
  const std::lock_guard lock{mutex_};
  has_mark_.notify_all();
}

void Lane::await_marks(Thread& waiter, std::uint32_t marks) {
  // The counts wrap round, but are never far apart.
  const auto has_passed = [&] { return static_cast<std::int32_t>(marks_ - marks) >= 0; };
  if (spin_briefly(has_passed)) return;
  const SafeRegion region{waiter};
  std::unique_lock lock{mutex_};
  ++sleepers_;
  has_mark_.wait(lock, [&] { return is_closed_ || has_passed(); });
  --sleepers_;
  if (is_closed_) throw Cancelled{};
}

void refuse_event(const char* fault) {
  throw ProgramError{fmt::format(
      "an event {}: the recording is corrupt, or the collector has lost an object", fault)};
}

}  // namespace gclab::replay
