#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace gclab {

inline void relax_cpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

/// Spins for about as long as going to sleep and waking would take, and says whether `done` came
/// true. Any longer would take the core from the thread that is waited for.
template <class Condition>
bool spin_briefly(const Condition& done) {
  if (done()) return true;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds{20};
  do {
    relax_cpu();
    if (done()) return true;
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

/// For waits that another running thread is about to end.
template <class Condition>
void spin_until(const Condition& done) {
  while (!spin_briefly(done)) std::this_thread::yield();
}

/// For sections far shorter than the sleep and wake-up that a contended std::mutex costs.
class SpinLock {
 public:
  /// Acquire pairs with the release in `unlock`. The first look is only a hint.
  bool try_lock() {
    return !is_held_.load(std::memory_order_relaxed) &&
           !is_held_.exchange(true, std::memory_order_acquire);
  }
  void lock() {
    spin_until([this] { return try_lock(); });
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_{false};
};

}  // namespace gclab
