#pragma once

// A heap of blocks made of lines (Blackburn and McKinley, PLDI 2008). Memory is reclaimed a line at
// a time and handed out a block at a time; allocators bump through the runs of free lines, the
// holes.
//
// Sweeping is lazy. A collection ends by counting each block's used lines, and the holes are found
// only as an allocator comes to them. A concurrent collector does even the counting beside the
// mutators, and so cannot clear the lines first: it marks them with a new value in each cycle.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "collectors/parts/bitmap.hpp"
#include "runtime/collector.hpp"
#include "runtime/heap.hpp"
#include "safepoint/spin.hpp"

namespace gclab {

class SlidingCompactor;

/// Smaller lines waste less round a survivor; larger ones make fewer, longer holes.
inline constexpr Bytes line_size{128};
inline constexpr Bytes block_size = 32_KiB;

/// A byte for each line: zero if it is free, and otherwise anything up to 127.
class LineTable {
 public:
  enum class Line : std::uint8_t { free, marked };

  LineTable(std::span<Line> lines, Address first)
      : biased_(reinterpret_cast<std::uintptr_t>(lines.data()) - first.offset / line_size.count) {}

  Line* at(Address address) const {
    return reinterpret_cast<Line*>(biased_ + address.offset / line_size.count);
  }

  /// What is marked from now on gets this value.
  void mark_with(Line value) { mark_ = value; }
  Line mark_value() const { return mark_; }

  /// Marks every line that an object touches. With `Shared`, other workers may be marking too.
  template <bool Shared>
  [[gnu::always_inline]] void mark(Address object, Bytes size) const {
    Line* const first = at(object);
    Line* const last = at(object + size - 1_B);
    set<Shared>(first);
    set<Shared>(last);
    if (size <= line_size) return;
    if (size > block_size) [[unlikely]] {
      return set_many(first, last, mark_);
    }
    for (Line* line = first + 1; line < last; ++line) set<Shared>(line);
  }

  /// For lines that no other thread touches.
  void mark_all(Range range) const {
    if (!range.empty()) std::fill(at(range.begin), at(range.end - 1_B) + 1, mark_);
  }

  /// A bit for each of the 64 lines from `address` on, set if the line is free.
  std::uint64_t free_lines(Address address) const;

 private:
  template <bool Shared>
  void set(Line* line) const {
    if constexpr (Shared) {
      // Relaxed: the value matters only after the workers have finished.
      std::atomic_ref{*line}.store(mark_, std::memory_order_relaxed);
    } else {
      *line = mark_;
    }
  }

  /// Eight at a time. By value, so that the tracing loop can keep its table in registers.
  static void set_many(Line* first, Line* last, Line value);

  std::uintptr_t biased_;
  Line mark_ = Line::marked;
};

class ImmixSpace {
 public:
  /// Takes the rest of the heap's memory.
  explicit ImmixSpace(Heap& heap);

  Range range() const { return range_; }
  const LineTable& lines() const { return lines_; }
  LineTable& lines() { return lines_; }
  const HeapMemory& memory() const { return memory_; }
  /// Lines that were in use at the last sweep, and holes handed out since.
  Bytes used() const { return {used_}; }
  /// What mutators can still claim.
  Bytes room() const { return range_.size() - std::min(range_.size(), used() + held_back()); }
  SpaceUsage usage() const { return {"heap", used(), range_.size()}; }

  // Any running thread may claim. Each claim is a run of neighbouring blocks.

  /// Up to `most` partly used blocks.
  std::optional<Range> claim_recyclable(std::size_t most);
  /// From `least` to `most` free blocks.
  std::optional<Range> claim_free(std::size_t least, std::size_t most);
  /// One free block, which counts against what is held back.
  std::optional<Range> claim_for_evacuation();
  /// Returns the blocks at the end of a claim, if nothing was allocated in them.
  void give_back(Range blocks);

  /// Keeps this much in free blocks from being claimed, but for evacuation.
  void hold_back(Bytes headroom) { held_back_ = headroom / block_size; }
  Bytes held_back() const { return block_size * held_back_; }

  // For concurrent collectors.

  std::size_t block_count() const { return blocks_.size(); }
  std::size_t block_of(Address address) const { return (address - range_.begin) / block_size; }
  Bytes in_free_blocks() const;
  /// What could be claimed of a block.
  Bytes room_in(std::size_t block) const;
  /// Selects a block for evacuation. Nobody can claim it until it is swept.
  void select(std::size_t block);

  /// In a stop. The lines that lack the present mark value will be freed, and the objects whose
  /// headers have no bit of `header_mark`. Claiming a block sweeps it, if that is still to do.
  void begin_sweep(std::uint64_t header_mark);
  /// Says whether any blocks are left.
  bool sweep_some(std::size_t blocks);

  // For stops.

  /// Makes the holes of the line table available, and forgets all claims.
  void sweep();
  void clear_lines();
  /// Whether a hole of this size is there to claim.
  bool has_room_for(Bytes size) const;
  /// Finishes what `compactor` has marked, and returns the live bytes. No object is marked then.
  Bytes compact(StoppedWorld& world, SlidingCompactor& compactor);

  /// Picks the blocks that were emptiest at the last sweep, as many as the free blocks could take
  /// in if `density` of their used lines is live. Says whether it picked any.
  bool select_for_evacuation(double density);

  // Any running thread may call the rest, but for the walk and its check.

  bool is_selected(Address address) const { return blocks_[block_of(address)].selected; }

  /// In a walkable heap the space knows where each object starts; otherwise these do nothing.
  void note_objects(Range allocated) {
    if (starts_) [[unlikely]] {
      note_starts(allocated);
    }
  }
  void note_object(Address object) {
    if (starts_) starts_->set(object);
  }
  void forget_object(Address object) {
    if (starts_) starts_->clear(object);
  }
  void for_each_object(const ObjectVisitor& visit) const;
  /// Throws BrokenInvariant if an object that must be kept lies on a free line.
  void verify_lines_under(ObjectRef object) const;

  std::vector<std::uint8_t> heap_map() const;

 private:
  static constexpr std::uint64_t lines_in_block = block_size / line_size;

  struct Block {
    std::uint16_t used_lines = 0;
    bool claimed = false;
    bool selected = false;
    /// Differs from the space's while the block awaits a concurrent sweep.
    bool parity = false;

    bool is_free() const { return !claimed && used_lines == 0; }
    bool is_recyclable() const {
      return !claimed && used_lines != 0 && used_lines != lines_in_block;
    }
    Bytes room() const { return claimed ? Bytes{} : line_size * (lines_in_block - used_lines); }
  };

  Address start_of(std::size_t block) const { return range_.begin + block_size * block; }
  /// The first run of `least` to `most` free blocks, or an empty one.
  std::span<Block> find_free(std::size_t least, std::size_t most) const;
  std::optional<Range> claim_free(std::size_t least, std::size_t most, std::size_t held_back);
  Range claim(std::span<Block> run);
  /// Replaces a block's record, and keeps the totals and cursors right.
  void update(std::size_t index, Block block);
  void count_lines(std::size_t index);
  void sweep_if_due(std::size_t index);
  void note_starts(Range allocated);

  HeapMemory& memory_;
  std::optional<Bitmap<>> starts_;
  std::span<LineTable::Line> line_bytes_;
  std::span<Block> blocks_;
  Range range_;
  LineTable lines_;
  std::atomic<std::uint64_t> used_{0};
  std::atomic<std::size_t> held_back_{0};

  /// Guards `blocks_` and the following between stops.
  alignas(64) mutable SpinLock mutex_;
  /// No block before these is recyclable, or free.
  std::size_t next_recyclable_ = 0, next_free_ = 0;
  std::size_t free_blocks_ = 0, recyclable_blocks_ = 0;
  std::size_t next_to_sweep_ = 0;
  bool parity_ = false;
  std::uint64_t header_mark_ = 0;
};

/// The holes of a run of blocks, in address order.
class Holes {
 public:
  Holes() = default;
  Holes(const LineTable& lines, Range blocks);

  /// Empty when there are no more.
  Range peek() const { return next_; }
  Range take() {
    const Range hole = next_;
    advance();
    return hole;
  }
  /// The whole blocks that lie beyond all that was taken.
  Range untouched() const {
    return {next_.empty() ? end_ : std::min(next_.begin.round_up(block_size), end_), end_};
  }

 private:
  static constexpr Bytes group_size = line_size * 64;

  void advance();
  bool load_next_group();

  const LineTable* lines_ = nullptr;
  Address group_, end_;
  /// The free lines of the group that are not yet part of a hole.
  std::uint64_t free_ = 0;
  Range next_;
};

}  // namespace gclab
