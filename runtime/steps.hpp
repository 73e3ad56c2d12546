#pragma once

// Long work as a coroutine, so that it reads in order and yet can be put down between any two
// pieces, and taken up again by another thread.
//
//   Steps cycle() {
//     co_yield Need::stop;       // go on inside a stop of the world
//     ...
//     co_yield Need::mutators;   // end that stop, and go on beside the mutators
//     co_await mark();           // other Steps, to their end
//     co_yield work;             // SharedWork, on every thread that helps, until it is done
//     while (sweep_some()) co_yield Need::nothing;
//   }

#include <coroutine>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace gclab {

/// Work of which several threads may do pieces at once. A late one may still ask for a piece after
/// the Steps have gone on, so it must last until their next stop.
class SharedWork {
 public:
  virtual ~SharedWork() = default;
  /// False if there is no piece to be had just now.
  virtual bool do_piece() = 0;
  virtual bool is_done() const = 0;
};

/// What Steps wait for before they go on.
struct Need {
  enum Kind : std::uint8_t { nothing, stop, mutators, shared_work };

  Kind kind = nothing;
  SharedWork* work = nullptr;
};

/// Tells a loop when to yield.
class PieceCounter {
 public:
  explicit PieceCounter(std::size_t length) : length_(length) {}

  /// Counts one more thing done.
  bool is_over() {
    if (++done_ < length_) return false;
    done_ = 0;
    return true;
  }

 private:
  std::size_t length_, done_ = 0;
};

class [[nodiscard]] Steps {
 public:
  struct promise_type;

  Steps() = default;
  Steps(Steps&& other) noexcept : frame_(std::exchange(other.frame_, {})) {}
  Steps& operator=(Steps&& other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~Steps() {
    if (frame_) frame_.destroy();
  }

  /// Runs up to the next `co_yield`. Returns nothing at the end.
  std::optional<Need> resume();
  /// The functions that these steps are awaiting, from the outside in: ` > mark > closing`.
  std::string awaited() const;
  /// For steps that need nothing.
  void run_to_end() {
    while (resume()) {
    }
  }

 private:
  using Frame = std::coroutine_handle<promise_type>;

  explicit Steps(Frame frame) : frame_(frame) {}

  Frame frame_;
};

struct Steps::promise_type {
  Steps get_return_object() { return Steps{Frame::from_promise(*this)}; }
  std::suspend_always initial_suspend(const char* caller = __builtin_FUNCTION()) {
    function = caller;
    return {};
  }
  static std::suspend_always final_suspend() noexcept { return {}; }
  static void return_void() {}
  static void unhandled_exception() { throw; }

  std::suspend_always yield_value(Need::Kind kind) {
    need = {kind};
    return {};
  }
  std::suspend_always yield_value(SharedWork& work) {
    need = {Need::shared_work, &work};
    return {};
  }
  std::suspend_always await_transform(Steps&& steps) {
    callee = std::move(steps);
    return {};
  }

  const char* function = nullptr;
  Need need;
  Steps callee;
};

inline std::string Steps::awaited() const {
  const Steps& callee = frame_.promise().callee;
  if (!callee.frame_) return {};
  return " > " + std::string{callee.frame_.promise().function} + callee.awaited();
}

inline std::optional<Need> Steps::resume() {
  promise_type& promise = frame_.promise();
  do {
    if (promise.callee.frame_) {
      if (const std::optional<Need> need = promise.callee.resume()) return need;
      promise.callee = {};
    }
    frame_.resume();
    if (frame_.done()) return {};
  } while (promise.callee.frame_);
  return promise.need;
}

}  // namespace gclab
