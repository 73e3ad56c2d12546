#pragma once

// Stopping threads at points of their own choosing.
//
// Each thread has two words. It alone writes `state`; others set bits in `requests`. A thread that
// is `running` may touch the heap, and reads `requests` at every poll. In any other state it does
// not touch the heap, and nobody waits for it.
//
//   to hold a thread:          set its `hold` bit;  then wait while its state is `running`
//   to start running again:    set state `running`; then back off while the `hold` bit is set
//
// This is a Dekker pair: each side writes its own word and then reads the other's. All four
// accesses are sequentially consistent, so at least one side sees the other, and a thread that
// leaves a safe region as a stop begins is waited for or blocked, never neither.
//
// A stop of the world holds every thread; a handshake holds one.

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace gclab {

class Safepoints;

/// A thread that takes part. It is running from construction to destruction, but for its polls and
/// safe regions. Only that thread calls the members, unless they say otherwise.
class Participant {
 public:
  enum class State : std::uint8_t {
    running,
    safe,     ///< In a safe region.
    stopped,  ///< Held at a poll.
    blocked   ///< Held on its way out of a safe region.
  };

  /// Waits for a stop in progress to end. The name and the id are only for reports.
  Participant(Safepoints& safepoints, std::string name, int id = 0);
  ~Participant();
  Participant(const Participant&) = delete;
  Participant& operator=(const Participant&) = delete;

  /// The poll. Relaxed: a late answer only delays the requester, and respond() synchronises.
  bool has_requests() const { return requests_.load(std::memory_order_relaxed) != 0; }
  /// Passes a safepoint, and stays there while held.
  void respond();

  void enter_safe_region();
  /// Blocks while held.
  void leave_safe_region();

  /// Makes the next poll take its slow path. Any thread may call it.
  void arm_poll() { requests_ |= attention; }

  /// Any thread may call these.
  State state() const { return state_; }
  const std::string& name() const { return name_; }
  int id() const { return id_; }

 private:
  friend class Safepoints;
  friend class Turn;
  friend class Stop;
  using Clock = std::chrono::steady_clock;
  enum Request : std::uint32_t { hold = 1, attention = 2 };

  bool is_held() const { return (requests_ & hold) != 0; }
  void stop_running(State state);
  void start_running(State state_while_held);

  std::atomic<std::uint32_t> requests_{0};
  std::atomic<State> state_{State::safe};
  std::atomic<Clock::time_point> arrived_at_{};
  std::atomic<std::uint64_t> epoch_seen_{0};
  Safepoints& safepoints_;
  std::string name_;
  int id_;
};

/// The threads of one heap.
class Safepoints {
 public:
  /// Told of a thread that has kept a stop or handshake waiting for `patience`.
  using Complaint = std::function<void(const Participant&, std::chrono::milliseconds)>;

  explicit Safepoints(std::chrono::milliseconds patience = std::chrono::seconds{5},
                      Complaint complain = complain_on_stderr);

  /// Grace periods, for freeing what another thread may have just read: once the epoch is two past
  /// the value read after an event, every thread has passed a safepoint since that event.
  std::uint64_t epoch() const { return epoch_; }
  /// Never waits. Arms the polls of the threads that are behind; with none, moves to the next
  /// epoch. `self` must be at a safepoint, and must not have the turn.
  bool try_advance_epoch(Participant& self);

  /// Arms every poll, and so waits for a stop in progress. The caller must not be running.
  void arm_all_polls();

  static void complain_on_stderr(const Participant& thread, std::chrono::milliseconds waited);

 private:
  friend class Participant;
  friend class Turn;
  friend class Stop;

  void await_arrival(const Participant& thread);
  void await_release(const Participant& thread);
  void release(std::span<Participant* const> threads);

  /// Held through each stop, handshake, and change to `threads_`.
  std::mutex turn_;
  std::vector<Participant*> threads_;
  std::atomic<std::uint64_t> epoch_{0};

  /// Only for sleeping: the conditions are the threads' own words.
  std::mutex sleep_;
  std::condition_variable arrived_;
  std::condition_variable released_;

  std::chrono::milliseconds patience_;
  Complaint complain_;
};

/// The sole right to hold threads. While it lasts, no thread starts or exits.
class Turn {
 public:
  /// Waits in a safe region. `self` is null for a thread that does not take part.
  Turn(Safepoints& safepoints, Participant* self);

  std::span<Participant* const> threads() const { return safepoints_.threads_; }

  /// Calls `operation` on the calling thread while `thread` is held. The others run on.
  void handshake(Participant& thread, const std::function<void()>& operation) const;

 private:
  friend class Stop;

  Safepoints& safepoints_;
  Participant* self_;
  std::unique_lock<std::mutex> lock_;
};

/// While it exists, every thread but the one that has the turn is held.
class Stop {
 public:
  struct Arrival {
    const Participant* thread;
    std::chrono::nanoseconds delay;
  };

  explicit Stop(const Turn& turn);
  ~Stop();
  Stop(const Stop&) = delete;
  Stop& operator=(const Stop&) = delete;

  std::span<Participant* const> threads() const { return turn_.threads(); }
  std::chrono::steady_clock::time_point requested_at() const { return requested_at_; }
  /// The threads that were running at the request, in the order in which they arrived.
  std::span<const Arrival> arrivals() const { return arrivals_; }

 private:
  const Turn& turn_;
  std::chrono::steady_clock::time_point requested_at_;
  std::vector<Arrival> arrivals_;
};

}  // namespace gclab
