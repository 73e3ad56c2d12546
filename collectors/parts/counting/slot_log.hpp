#pragma once

// The coalescing write barrier (Levanoni and Petrank, OOPSLA 2001). However often a slot is written
// between two collections, only its first value loses a count and only its last gains one. So the
// first store logs the slot with the value that it is about to overwrite, and the others do
// nothing.
//
// Racing stores each read the slot and then try to set its bit, and none writes before the bit is
// set. So the one that sets it has read the value from the last collection.

#include <atomic>
#include <span>
#include <utility>
#include <vector>

#include "collectors/parts/bitmap.hpp"
#include "collectors/parts/counting/count_word.hpp"
#include "collectors/parts/counting/statistics.hpp"
#include "runtime/heap.hpp"

namespace gclab {

class CountAudit;

class SlotLog {
 public:
  struct Page {
    static constexpr std::size_t capacity = 256;

    std::vector<Slot*> slots;
    /// What those held at the last collection, leaving out null.
    std::vector<ObjectRef> overwritten;
  };
  using Pages = std::vector<Page>;

  /// The heap pays for `allowance`, and a log that outgrows it asks for a collection.
  SlotLog(HeapMemory& memory, Bytes allowance);

  class Local {
   public:
    Local(SlotLog& log, Thread& thread) : logged_(log.logged_), log_(log), thread_(thread) {}

    /// A new object is not logged: all its fields are counted at its first collection.
    [[gnu::always_inline, gnu::flatten]] void before_store(ObjectRef holder, Slot& slot) {
      if (CountWord{holder.header().word}.has(CountWord::counted) && !is_logged(slot)) log(slot);
    }
    Pages take() { return std::exchange(pages_, {}); }

   private:
    [[gnu::always_inline]] bool is_logged(const Slot& slot) const {
      const Address address = Address::of(&slot);
      // Acquire: pairs with setting the bit, so that this thread's store follows the logger's read.
      return (logged_.atomic_cell(logged_.cell_of(address)).load(std::memory_order_acquire) &
              Bits::mask_of(address)) != 0;
    }
    void log(Slot& slot);
    void start_page();

    Bitmap<sizeof(Slot)> logged_;
    Pages pages_;
    SlotLog& log_;
    Thread& thread_;
  };

  /// The rest is for stops. Makes the next store to each of these slots log it again.
  void reset(const Page& page, CountingWork& work);
  /// For a TraceWorker.
  static void gather(const Page& page, std::vector<std::span<Slot>>& runs);
  /// Counts the references that the counts stand for: the slots of counted objects as they were at
  /// the last collection.
  void add_unlogged_slots(const StoppedWorld& world, CountAudit& audit) const;

 private:
  using Bits = Bitmap<sizeof(Slot)>;

  Bits logged_;
  const std::size_t most_pages_;
  std::atomic<std::size_t> pages_in_use_{0};
};

/// A collector's Local whose stores are logged.
template <class Base>
class WithSlotLog : public Base {
 public:
  WithSlotLog(SlotLog& log, Thread& thread, auto&... for_base)
      : Base(for_base...), barrier_(log, thread) {}

  [[gnu::always_inline]] void store(ObjectRef holder, Slot& slot, ObjectRef value) override {
    barrier_.before_store(holder, slot);
    slot.store(value);
  }
  bool compare_and_swap(ObjectRef holder, Slot& slot, ObjectRef expected,
                        ObjectRef value) override {
    barrier_.before_store(holder, slot);
    return slot.compare_and_swap(expected, value);
  }

 protected:
  SlotLog::Pages take_log() { return barrier_.take(); }

 private:
  SlotLog::Local barrier_;
};

}  // namespace gclab
