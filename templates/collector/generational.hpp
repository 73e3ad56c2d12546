#pragma once

// gclab's `generational` with a write barrier of your own. The rest of the collector, its options
// included, is the built-in code. collectors/parts/barrier.hpp says what each member must do.

#include <algorithm>

#include "collectors/generational/generational_impl.hpp"
#include "collectors/parts/bitmap.hpp"

namespace gclab::custom {

/// One bit for each slot of the heap. Unlike a card, a bit leads to no slot that was not written.
class YourBarrier {
 public:
  explicit YourBarrier(HeapMemory& memory) : heap_(memory.whole()), remembered_(memory) {}

  /// Each mutator thread and each GC worker has one.
  class Local {
   public:
    explicit Local(YourBarrier& barrier) : remembered_(barrier.remembered_) {}

    /// A mutator has stored a young reference in the old object `holder`.
    void record(ObjectRef /*holder*/, Slot& slot) { remember(slot); }
    /// A collection has left a young reference in an old slot.
    void remember(Slot& slot) {
      if (!remembered_.test(Address::of(&slot))) remembered_.set(Address::of(&slot));
    }
    static void flush() {}

   private:
    Bitmap<sizeof(Slot)>& remembered_;
  };

  /// Gives a young collection the remembered slots, in chunks that its workers share out.
  void trace_remembered(SourceTracer& trace, Range old) {
    constexpr Bytes chunk_size = 128_KiB;
    trace.close_from({old.size().round_up(chunk_size) / chunk_size,
                      [&](std::size_t chunk, std::vector<std::span<Slot>>& slots) {
                        const Address begin = old.begin + chunk_size * chunk;
                        gather({begin, std::min(begin + chunk_size, old.end)}, slots);
                      }});
  }
  void forget_all() { remembered_.clear_cells(heap_); }

  /// `check` and `--verify` ask this about every old slot that holds a young reference.
  bool is_remembered(ObjectRef /*holder*/, const Slot& slot) const {
    return remembered_.test(Address::of(&slot));
  }
  void add_counters(Counters& counters) const { counters["remembered_entries"] = entries_; }
  static ObjectStarts* starts() { return nullptr; }
  static bool is_complete() { return true; }

 private:
  /// The range is whole cells of the bitmap, which no other worker touches meanwhile.
  void gather(Range range, std::vector<std::span<Slot>>& slots) {
    const std::size_t before = slots.size();
    const std::size_t end = remembered_.cell_of(range.end);
    for (std::size_t cell = remembered_.cell_of(range.begin); cell < end; ++cell) {
      for (std::uint64_t& bits = remembered_.cell(cell); bits != 0; bits &= bits - 1) {
        slots.emplace_back(remembered_.start_of(cell).as<Slot>() + std::countr_zero(bits), 1);
      }
    }
    entries_ += slots.size() - before;
  }

  Range heap_;
  Bitmap<sizeof(Slot)> remembered_;
  std::atomic<std::uint64_t> entries_{0};
};

struct YourCollector : BasicGenerational<YourBarrier> {
  using BasicGenerational::BasicGenerational;
  static CollectorInfo info() { return variant("your-name", "generational, with a bit a slot"); }
};

}  // namespace gclab::custom
