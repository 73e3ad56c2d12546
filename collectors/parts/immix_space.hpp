#pragma once

// A heap of blocks made of lines (Blackburn and McKinley, PLDI 2008). Memory is reclaimed a line at
// a time and handed out a block at a time; allocators bump through the runs of free lines, the
// holes.
//
// Sweeping is lazy. A collection ends by counting each block's used lines, and the holes are found
// only as an allocator comes to them.

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "collectors/parts/bitmap.hpp"
#include "runtime/collector.hpp"
#include "runtime/heap.hpp"

namespace gclab {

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

  /// Marks every line that an object touches. With `Shared`, other workers may be marking too.
  template <bool Shared>
  [[gnu::always_inline]] void mark(Address object, Bytes size) const {
    Line* const first = at(object);
    Line* const last = at(object + size - 1_B);
    set<Shared>(first);
    set<Shared>(last);
    if (size <= line_size) return;
    for (Line* line = first + 1; line < last; ++line) set<Shared>(line);
  }

  /// A bit for each of the 64 lines from `address` on, set if the line is free.
  std::uint64_t free_lines(Address address) const;

 private:
  template <bool Shared>
  static void set(Line* line) {
    if constexpr (Shared) {
      // Relaxed: lines are read only after the workers have finished.
      std::atomic_ref{*line}.store(Line::marked, std::memory_order_relaxed);
    } else {
      *line = Line::marked;
    }
  }

  std::uintptr_t biased_;
};

class ImmixSpace {
 public:
  /// Takes the rest of the heap's memory.
  explicit ImmixSpace(Heap& heap);

  Range range() const { return range_; }
  const LineTable& lines() const { return lines_; }
  const HeapMemory& memory() const { return memory_; }
  /// Lines that were in use at the last sweep, and holes handed out since.
  Bytes used() const { return {used_}; }
  SpaceUsage usage() const { return {"heap", used(), range_.size()}; }

  // Any running thread may claim. Each claim is a run of neighbouring blocks.

  /// Up to `most` partly used blocks.
  std::optional<Range> claim_recyclable(std::size_t most);
  /// From `least` to `most` free blocks.
  std::optional<Range> claim_free(std::size_t least, std::size_t most);
  /// Returns the blocks at the end of a claim, if nothing was allocated in them.
  void give_back(Range blocks);

  // The rest is for stops.

  /// Makes the holes of the line table available, and forgets all claims.
  void sweep();
  void clear_lines();
  /// Whether a hole of this size is there to claim.
  bool has_room_for(Bytes size) const;
  /// Keeps this much in free blocks from being claimed, until it is set to zero again.
  void hold_back(Bytes headroom) { held_back_ = headroom / block_size; }

  /// Picks the blocks that were emptiest at the last sweep, as many as the free blocks could take
  /// in if `density` of their used lines is live. Says whether it picked any.
  bool select_for_evacuation(double density);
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
  void forget_all_objects();
  void for_each_object(const ObjectVisitor& visit) const;

  std::vector<std::uint8_t> heap_map() const;

 private:
  static constexpr std::uint64_t lines_in_block = block_size / line_size;

  struct Block {
    std::uint16_t used_lines = 0;
    bool claimed = false;
    bool selected = false;

    bool is_free() const { return !claimed && used_lines == 0; }
    bool is_recyclable() const {
      return !claimed && used_lines != 0 && used_lines != lines_in_block;
    }
    Bytes free_bytes() const { return line_size * (lines_in_block - used_lines); }
  };

  std::size_t block_of(Address address) const { return (address - range_.begin) / block_size; }
  Address start_of(std::size_t block) const { return range_.begin + block_size * block; }
  /// The first run of `least` to `most` free blocks, or an empty one.
  std::span<Block> find_free(std::size_t least, std::size_t most) const;
  Range claim(std::span<Block> run);
  void note_starts(Range allocated);

  HeapMemory& memory_;
  std::optional<Bitmap<>> starts_;
  std::span<LineTable::Line> line_bytes_;
  std::span<Block> blocks_;
  Range range_;
  LineTable lines_;
  std::atomic<std::uint64_t> used_{0};

  /// Guards `blocks_` and the following between stops.
  std::mutex mutex_;
  /// No block before these is recyclable, or free.
  std::size_t next_recyclable_ = 0, next_free_ = 0;
  std::size_t free_blocks_ = 0;
  std::size_t held_back_ = 0;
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
