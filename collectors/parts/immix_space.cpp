#include "collectors/parts/immix_space.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "collectors/parts/sliding_compactor.hpp"

namespace gclab {

std::uint64_t LineTable::free_lines(Address address) const {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t used = 0;
  for (std::size_t first = 0; first < 64; first += 8) {
    // Relaxed: a concurrent marker changes only lines that are not free.
    const std::uint64_t eight =
        std::atomic_ref{*reinterpret_cast<std::uint64_t*>(at(address) + first)}.load(
            std::memory_order_relaxed);
    // The sum sets the top bit of each byte that is not zero, and the product gathers those bits.
    const std::uint64_t top_bits = (eight + 0x7f7f7f7f7f7f7f7f) & 0x8080808080808080;
    used |= (top_bits * 0x0002040810204081 >> 56) << first;
  }
  return ~used;
}

void LineTable::set_many(Line* first, Line* last, Line value) {
  const std::uint64_t eight = static_cast<std::uint64_t>(value) * 0x0101010101010101;
  // Relaxed, as in `set`.
  for (Line* line = first; line < last;) {
    if (reinterpret_cast<std::uintptr_t>(line) % 8 == 0 && last - line >= 8) {
      std::atomic_ref{*reinterpret_cast<std::uint64_t*>(line)}.store(eight,
                                                                     std::memory_order_relaxed);
      line += 8;
    } else {
      std::atomic_ref{*line++}.store(value, std::memory_order_relaxed);
    }
  }
}

Holes::Holes(const LineTable& lines, Range blocks)
    : lines_(&lines), group_(blocks.begin), end_(blocks.end), free_(lines.free_lines(group_)) {
  advance();
}

bool Holes::load_next_group() {
  if (group_ + group_size >= end_) return false;
  group_ += group_size;
  free_ = lines_->free_lines(group_);
  return true;
}

void Holes::advance() {
  next_ = {};
  while (free_ == 0) {
    if (!load_next_group()) return;
  }
  next_.begin = group_ + line_size * std::countr_zero(free_);
  do {
    // Adding the lowest set bit clears its run, and sets the bit after it.
    const std::uint64_t carried = free_ + (free_ & -free_);
    next_.end = group_ + line_size * std::countr_zero(carried);
    free_ &= carried;
  } while (next_.end == group_ + group_size && load_next_group() && (free_ & 1) != 0);
}

ImmixSpace::ImmixSpace(Heap& heap)
    : memory_(heap.memory()),
      starts_(heap.config().walkable ? std::optional<Bitmap<>>{memory_} : std::nullopt),
      line_bytes_(memory_.take_table<LineTable::Line>(memory_.remaining() / line_size)),
      blocks_(memory_.take_table<Block>(memory_.remaining() / block_size)),
      range_(memory_.take_rest(block_size)),
      lines_(line_bytes_, range_.begin) {
  blocks_ = blocks_.first(range_.size() / block_size);
  free_blocks_ = blocks_.size();
}

void ImmixSpace::update(std::size_t index, Block block) {
  const Block old = blocks_[index];
  // Relaxed: only the holder of the lock writes it, and to others it is a hint.
  used_.store(used_ + old.room().count - block.room().count, std::memory_order_relaxed);
  free_blocks_ += (block.is_free() ? 1 : 0) - (old.is_free() ? 1 : 0);
  recyclable_blocks_ += (block.is_recyclable() ? 1 : 0) - (old.is_recyclable() ? 1 : 0);
  if (block.is_free()) next_free_ = std::min(next_free_, index);
  if (block.is_recyclable()) next_recyclable_ = std::min(next_recyclable_, index);
  // Not `selected`, which load barriers may be reading.
  blocks_[index].used_lines = block.used_lines;
  blocks_[index].claimed = block.claimed;
}

Range ImmixSpace::claim(std::span<Block> run) {
  const auto first = static_cast<std::size_t>(run.data() - blocks_.data());
  for (std::size_t index = first; index < first + run.size(); ++index) {
    sweep_if_due(index);
    update(index, {.used_lines = blocks_[index].used_lines, .claimed = true});
  }
  return {start_of(first), start_of(first + run.size())};
}

std::optional<Range> ImmixSpace::claim_recyclable(std::size_t most) {
  const std::lock_guard lock{mutex_};
  // A concurrent sweep keeps moving the cursor back, so a search for none would be repeated.
  if (recyclable_blocks_ == 0) return {};
  while (!blocks_[next_recyclable_].is_recyclable()) ++next_recyclable_;
  const std::span<Block> rest = blocks_.subspan(next_recyclable_);
  std::size_t length = 1;
  while (length < std::min(most, rest.size()) && rest[length].is_recyclable()) ++length;
  return claim(rest.first(length));
}

std::span<ImmixSpace::Block> ImmixSpace::find_free(std::size_t least, std::size_t most) const {
  std::size_t length = 0;
  std::size_t index = next_free_;
  for (; index < blocks_.size() && length < most; ++index) {
    if (!blocks_[index].is_free() && length >= least) break;
    length = blocks_[index].is_free() ? length + 1 : 0;
  }
  return length < least ? std::span<Block>{} : blocks_.subspan(index - length, length);
}

std::optional<Range> ImmixSpace::claim_free(std::size_t least, std::size_t most) {
  return claim_free(least, most, held_back_);
}

std::optional<Range> ImmixSpace::claim_for_evacuation() {
  const std::optional<Range> block = claim_free(1, 1, 0);
  const std::lock_guard lock{mutex_};
  if (block && held_back_ != 0) --held_back_;
  return block;
}

std::optional<Range> ImmixSpace::claim_free(std::size_t least, std::size_t most,
                                            std::size_t held_back) {
  const std::lock_guard lock{mutex_};
  if (free_blocks_ < held_back + least) return {};
  while (!blocks_[next_free_].is_free()) ++next_free_;
  const std::span<Block> run = find_free(least, std::min(most, free_blocks_ - held_back));
  if (run.empty()) return {};
  return claim(run);
}

void ImmixSpace::give_back(Range blocks) {
  if (blocks.empty()) return;
  const std::lock_guard lock{mutex_};
  for (std::size_t index = block_of(blocks.begin); index < block_of(blocks.end); ++index) {
    if (!blocks_[index].selected) update(index, {.used_lines = blocks_[index].used_lines});
  }
}

Bytes ImmixSpace::in_free_blocks() const {
  const std::lock_guard lock{mutex_};
  return block_size * free_blocks_;
}

Bytes ImmixSpace::room_in(std::size_t block) const {
  const std::lock_guard lock{mutex_};
  return blocks_[block].room();
}

void ImmixSpace::select(std::size_t block) {
  const std::lock_guard lock{mutex_};
  claim(blocks_.subspan(block, 1));
  blocks_[block].selected = true;
}

void ImmixSpace::count_lines(std::size_t index) {
  const LineTable::Line* lines = lines_.at(start_of(index));
  // Narrow and of a fixed length, so that the compiler uses vectors.
  std::uint16_t used = 0;
  for (std::size_t line = 0; line < lines_in_block; ++line) {
    used += lines[line] != LineTable::Line::free ? 1 : 0;
  }
  const bool had_objects = !blocks_[index].is_free();
  update(index, {.used_lines = used});
  blocks_[index].selected = false;
  if (!had_objects || !memory_.poisons()) return;
  for (Holes holes{lines_, {start_of(index), start_of(index + 1)}}; !holes.peek().empty();) {
    memory_.poison(holes.take());
  }
}

void ImmixSpace::sweep() {
  for (std::size_t index = 0; index < blocks_.size(); ++index) count_lines(index);
}

void ImmixSpace::begin_sweep(std::uint64_t header_mark) {
  header_mark_ = header_mark;
  parity_ = !parity_;
  next_to_sweep_ = 0;
}

bool ImmixSpace::sweep_some(std::size_t blocks) {
  const std::lock_guard lock{mutex_};
  const std::size_t end = std::min(next_to_sweep_ + blocks, blocks_.size());
  while (next_to_sweep_ < end) sweep_if_due(next_to_sweep_++);
  return end < blocks_.size();
}

void ImmixSpace::sweep_if_due(std::size_t index) {
  if (std::exchange(blocks_[index].parity, parity_) == parity_ || blocks_[index].is_free()) return;
  if (starts_) {
    starts_->for_each_set({start_of(index), start_of(index + 1)}, [&](Address object) {
      if ((ObjectRef::at(object).header().word & header_mark_) == 0) starts_->clear(object);
    });
  }
  LineTable::Line* lines = lines_.at(start_of(index));
  const LineTable::Line live = lines_.mark_value();
  for (std::size_t line = 0; line < lines_in_block; ++line) {
    lines[line] = lines[line] == live ? live : LineTable::Line::free;
  }
  count_lines(index);
}

Bytes ImmixSpace::compact(StoppedWorld& world, SlidingCompactor& compactor) {
  compactor.plan_new_addresses(world, range_);
  const Range live{range_.begin, range_.begin + compactor.live_bytes(range_)};
  compactor.update_roots(world);
  compactor.slide_objects(world);

  world.phase("sweep");
  if (starts_) starts_->clear_cells(range_);
  note_objects(live);
  clear_lines();
  lines_.mark_all(live);
  hold_back({});
  sweep();
  return live.size();
}

void ImmixSpace::clear_lines() { std::memset(line_bytes_.data(), 0, line_bytes_.size()); }

bool ImmixSpace::has_room_for(Bytes size) const {
  const std::size_t blocks = size.round_up(block_size) / block_size;
  if (free_blocks_ >= held_back_ + blocks && find_free(blocks, blocks).size() == blocks)
    return true;
  for (std::size_t index = 0; index < blocks_.size() && blocks == 1; ++index) {
    if (!blocks_[index].is_recyclable()) continue;
    for (Holes holes{lines_, {start_of(index), start_of(index + 1)}}; !holes.peek().empty();) {
      if (holes.take().size() >= size) return true;
    }
  }
  return false;
}

bool ImmixSpace::select_for_evacuation(double density) {
  if (free_blocks_ == 0) return false;
  std::vector<Block*> candidates;
  for (Block& block : blocks_) {
    if (block.used_lines != 0) candidates.push_back(&block);
  }
  std::ranges::stable_sort(candidates, {}, &Block::used_lines);
  auto room = static_cast<double>(free_blocks_ * lines_in_block);
  bool any = false;
  for (Block* block : candidates) {
    const double live_lines = block->used_lines * density;
    room -= live_lines;
    // Moving a block that is nearly full gains next to nothing.
    if (room < 0 || live_lines > lines_in_block * 0.75) break;
    any = block->selected = true;
  }
  return any;
}

void ImmixSpace::note_starts(Range allocated) {
  for_each_object_in(allocated, [&](ObjectRef object) { starts_->set(object.address()); });
}

void ImmixSpace::for_each_object(const ObjectVisitor& visit) const {
  if (starts_) starts_->for_each_set(range_, [&](Address at) { visit(ObjectRef::at(at)); });
}

void ImmixSpace::verify_lines_under(ObjectRef object) const {
  const auto* first = lines_.at(object.address());
  const auto* last = lines_.at(object.address() + object.size() - 1_B);
  if (std::count(first, last + 1, LineTable::Line::free) != 0) {
    throw BrokenInvariant{"an object that is kept lies on a free line", object};
  }
}

std::vector<std::uint8_t> ImmixSpace::heap_map() const {
  std::vector<std::uint8_t> map(std::min<std::size_t>(blocks_.size(), 256));
  for (std::size_t stretch = 0; stretch < map.size(); ++stretch) {
    const std::size_t first = stretch * blocks_.size() / map.size();
    const std::size_t last = (stretch + 1) * blocks_.size() / map.size();
    std::uint64_t used = 0;
    const std::lock_guard lock{mutex_};
    for (const Block& block : blocks_.subspan(first, last - first)) used += block.used_lines;
    map[stretch] = static_cast<std::uint8_t>(used * 100 / ((last - first) * lines_in_block));
  }
  return map;
}

}  // namespace gclab
