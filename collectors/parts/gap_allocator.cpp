#include "collectors/parts/gap_allocator.hpp"

#include <algorithm>
#include <bit>

namespace gclab {

void GapAllocator::take_over(JemallocArena& arena) {
  arena.give_up_free_memory([&](Range gap) { free_.assign(gap, true); });
  range_ = arena.range();
  cursors_.fill(range_.begin);
}

Range GapAllocator::find(Range within, Bytes size) const {
  for (;;) {
    const Address begin = free_.next_set(within);
    const Range cell{begin, begin + size};
    if (cell.end > within.end) return {};
    within.begin = free_.next_clear(cell);
    if (within.begin >= cell.end) return cell;
  }
}

Range GapAllocator::allocate(Bytes size) {
  const bool is_large = JemallocArena::is_large(size);
  size = is_large ? size.round_up(cell_granule) : JemallocArena::size_class_of(size);
  const std::lock_guard lock{mutex_};
  Address& cursor = cursors_[std::bit_width(size.count)];
  Range cell = find({cursor, range_.end}, size);
  if (cell.empty()) cell = find(range_, size);
  if (cell.empty()) return {};
  free_.assign(cell, false);
  cursor = cell.end;
  if (is_large) large_.insert(cell.begin);
  return cell;
}

Bytes GapAllocator::free(Address cell, Bytes size) {
  const std::lock_guard lock{mutex_};
  const bool is_exact = JemallocArena::is_large(size) && large_.erase(cell) != 0;
  const Bytes used = is_exact ? size.round_up(cell_granule) : JemallocArena::size_class_of(size);
  free_.assign(is_exact ? Range{cell, cell + used} : JemallocArena::extent_of(cell, size), true);
  if ((freed_since_restart_ += used) > range_.size() / 16) {
    freed_since_restart_ = {};
    cursors_.fill(range_.begin);
  }
  return used;
}

}  // namespace gclab
