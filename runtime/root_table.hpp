#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/object.hpp"

namespace gclab {

/// Slots outside the heap that come and go in any order. A slot never moves, and a free one is
/// null. Running threads may add and remove at the same time.
class RootTable {
 public:
  Slot& add();
  /// The slot must be null by now.
  void remove(Slot& slot);

  /// Empty past the last. Running threads may be changing its slots.
  std::span<Slot> chunk(std::size_t index);

  /// The rest only in a stop.
  bool empty() const { return free_.size() == capacity(); }
  std::size_t capacity() const { return chunks_.size() * chunk_length; }
  template <class Visit>
  void for_each_chunk(Visit&& visit) {
    for (const auto& chunk : chunks_) visit(std::span<Slot>{*chunk});
  }
  /// Gives free chunks back, so that scans follow the slots in use and not their peak.
  void shrink();

 private:
  static constexpr std::size_t chunk_length = 64;
  using Chunk = std::array<Slot, chunk_length>;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Chunk>> chunks_;
  std::vector<Slot*> free_;
};

}  // namespace gclab
