#include "safepoint/safepoints.hpp"

#include <algorithm>
#include <iostream>
#include <utility>

#include "safepoint/delicate_point.hpp"
#include "safepoint/spin.hpp"

namespace gclab {

Participant::Participant(Safepoints& safepoints, std::string name, int id)
    : safepoints_(safepoints), name_(std::move(name)), id_(id) {
  {
    const Turn turn{safepoints, nullptr};
    safepoints.threads_.push_back(this);
  }
  leave_safe_region();
}

Participant::~Participant() {
  enter_safe_region();
  const Turn turn{safepoints_, nullptr};
  std::erase(safepoints_.threads_, this);
}

void Participant::respond() {
  if ((requests_ & attention) != 0) requests_ &= ~attention;
  if (is_held()) {
    arrived_at_ = Clock::now();
    stop_running(State::stopped);
    safepoints_.await_release(*this);
    start_running(State::stopped);
  }
  // Release: pairs with the load in try_advance_epoch, which then sees all earlier use of the heap.
  epoch_seen_.store(safepoints_.epoch(), std::memory_order_release);
}

void Participant::enter_safe_region() {
  if (is_held()) arrived_at_ = Clock::now();
  stop_running(State::safe);
}

void Participant::leave_safe_region() { start_running(State::blocked); }

void Participant::stop_running(State state) {
  delicate_point();
  state_ = state;
  if (!is_held()) return;
  const std::lock_guard lock{safepoints_.sleep_};
  safepoints_.arrived_.notify_one();
}

void Participant::start_running(State state_while_held) {
  for (;;) {
    state_ = State::running;
    delicate_point();
    if (!is_held()) return;
    stop_running(state_while_held);
    safepoints_.await_release(*this);
  }
}

Safepoints::Safepoints(std::chrono::milliseconds patience, Complaint complain)
    : patience_(patience), complain_(std::move(complain)) {}

void Safepoints::complain_on_stderr(const Participant& thread, std::chrono::milliseconds waited) {
  std::cerr << "gclab: thread '" + thread.name() + "' has not reached a safepoint in " +
                   std::to_string(waited.count()) + " ms; does it loop without a poll?\n";
}

bool Safepoints::try_advance_epoch(Participant& self) {
  const std::unique_lock turn{turn_, std::try_to_lock};
  if (!turn) return false;
  bool all_passed = true;
  for (Participant* thread : threads_) {
    if (thread == &self || thread->state_ != Participant::State::running) continue;
    if (thread->epoch_seen_ == epoch_) continue;
    if (!thread->has_requests()) thread->arm_poll();
    all_passed = false;
  }
  delicate_point();
  if (all_passed) ++epoch_;
  return all_passed;
}

void Safepoints::arm_all_polls() {
  const Turn turn{*this, nullptr};
  for (Participant* thread : threads_) thread->arm_poll();
}

void Safepoints::await_arrival(const Participant& thread) {
  const auto arrived = [&] { return thread.state_ != Participant::State::running; };
  if (spin_briefly(arrived)) return;
  std::unique_lock lock{sleep_};
  if (arrived_.wait_for(lock, patience_, arrived)) return;
  complain_(thread, patience_);
  arrived_.wait(lock, arrived);
}

void Safepoints::await_release(const Participant& thread) {
  const auto released = [&] { return !thread.is_held(); };
  if (spin_briefly(released)) return;
  std::unique_lock lock{sleep_};
  released_.wait(lock, released);
}

void Safepoints::release(std::span<Participant* const> threads) {
  {
    const std::lock_guard lock{sleep_};
    for (Participant* thread : threads) thread->requests_ &= ~Participant::hold;
  }
  released_.notify_all();
}

Turn::Turn(Safepoints& safepoints, Participant* self)
    : safepoints_(safepoints), self_(self), lock_(safepoints.turn_, std::try_to_lock) {
  if (lock_) return;
  if (self != nullptr) self->enter_safe_region();
  lock_.lock();
  if (self != nullptr) self->leave_safe_region();
}

void Turn::handshake(Participant& thread, const std::function<void()>& operation) const {
  if (&thread == self_) return operation();
  struct Release {
    Safepoints& safepoints;
    Participant* thread;
    ~Release() { safepoints.release({&thread, 1}); }
  } const release{safepoints_, &thread};
  thread.requests_ |= Participant::hold;
  safepoints_.await_arrival(thread);
  operation();
}

Stop::Stop(const Turn& turn) : turn_(turn), requested_at_(Participant::Clock::now()) {
  std::vector<Participant*> running;
  for (Participant* thread : threads()) {
    if (thread == turn.self_) continue;
    // A thread that only tries to leave its safe region during the stop has delayed nobody.
    if (thread->state_ == Participant::State::running) running.push_back(thread);
    thread->requests_ |= Participant::hold;
    delicate_point();
  }
  for (const Participant* thread : threads()) {
    if (thread != turn.self_) turn.safepoints_.await_arrival(*thread);
  }
  for (const Participant* thread : running) {
    const auto delay = thread->arrived_at_.load() - requested_at_;
    if (delay.count() > 0) arrivals_.push_back({thread, delay});
  }
  std::ranges::sort(arrivals_, {}, &Arrival::delay);
}

Stop::~Stop() { turn_.safepoints_.release(threads()); }

}  // namespace gclab
