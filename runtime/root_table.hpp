#pragma once

#include <array>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/object.hpp"

namespace gclab {

/// Slots outside the heap that come and go in any order. A slot never moves, and a free one is
/// null. Running threads may add and remove at the same time.
class RootTable {
 public:
  Slot& add() {
    const std::lock_guard lock{mutex_};
    if (free_.empty()) {
      Chunk& chunk = chunks_.emplace_back();
      for (auto slot = chunk.rbegin(); slot != chunk.rend(); ++slot) free_.push_back(&*slot);
    }
    Slot& slot = *free_.back();
    free_.pop_back();
    return slot;
  }

  /// The slot must be null by now.
  void remove(Slot& slot) {
    const std::lock_guard lock{mutex_};
    free_.push_back(&slot);
  }

  /// This and the next only in a stop.
  bool empty() const { return free_.size() == chunks_.size() * Chunk{}.size(); }
  template <class Visit>
  void for_each_chunk(Visit&& visit) {
    for (Chunk& chunk : chunks_) visit(std::span<Slot>{chunk});
  }

 private:
  using Chunk = std::array<Slot, 64>;

  std::mutex mutex_;
  std::deque<Chunk> chunks_;
  std::vector<Slot*> free_;
};

}  // namespace gclab
