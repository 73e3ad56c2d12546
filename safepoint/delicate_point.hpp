#pragma once

#include <atomic>

namespace gclab {

/// Called where a protocol is between two steps whose order matters. `gclab check` sets it to a
/// function that sometimes yields, which widens those windows. Only slow paths have such points.
inline std::atomic<void (*)()> on_delicate_point{nullptr};

inline void delicate_point() {
  // Relaxed: the hook is set before the threads that should see it start.
  if (auto* hook = on_delicate_point.load(std::memory_order_relaxed)) [[unlikely]] {
    hook();
  }
}

}  // namespace gclab
