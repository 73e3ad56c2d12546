#include "runtime/root_table.hpp"

#include <algorithm>
#include <functional>

#include <ranges>

namespace gclab {

Slot& RootTable::add() {
  const std::lock_guard lock{mutex_};
  if (free_.empty()) {
    Chunk& chunk = *chunks_.emplace_back(std::make_unique<Chunk>());
    for (Slot& slot : chunk | std::views::reverse) free_.push_back(&slot);
  }
  Slot& slot = *free_.back();
  free_.pop_back();
  return slot;
}

void RootTable::remove(Slot& slot) {
  const std::lock_guard lock{mutex_};
  free_.push_back(&slot);
}

std::span<Slot> RootTable::chunk(std::size_t index) {
  const std::lock_guard lock{mutex_};
  return index < chunks_.size() ? std::span<Slot>{*chunks_[index]} : std::span<Slot>{};
}

void RootTable::shrink() {
  if (chunks_.size() <= 1 || free_.size() * 2 < capacity()) return;
  std::ranges::sort(free_);
  std::vector<Slot*> still_free;
  std::erase_if(chunks_, [&](const std::unique_ptr<Chunk>& chunk) {
    const auto first = std::ranges::lower_bound(free_, &chunk->front());
    const auto last = std::ranges::upper_bound(free_, &chunk->back());
    if (last - first == chunk_length) return true;
    still_free.insert(still_free.end(), first, last);
    return false;
  });
  free_ = std::move(still_free);
}

}  // namespace gclab
