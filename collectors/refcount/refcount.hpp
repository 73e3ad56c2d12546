#pragma once

// Immediate reference counting (Collins, CACM 1960): each field and each root holds a count, and
// every store changes two of them atomically. Cycles leak.
//
// A bare Ref holds no count, so an object whose count is zero may still be in some thread's hands,
// and may even be stored again. It therefore goes on a list, and is freed only when every thread
// has passed a safepoint since it last lost a reference that a thread could have read. To tell,
// each decrement by a mutator stamps the header with the epoch. Freeing a parent stamps nothing,
// since nobody can have read from the parent, so a cascade runs on through old stamps without
// waiting.

#include <atomic>
#include <mutex>
#include <vector>

#include "collectors/parts/counting/free_list_counting.hpp"

namespace gclab {

class Refcount : public FreeListCounting {
 public:
  static CollectorInfo info() {
    return {.name = "refcount",
            .summary = "Immediate atomic reference counts on jemalloc; leaks cycles",
            .traits = {.reclaims_cycles = false}};
  }

  Refcount(Heap& heap, const Settings& options, bool finds_cycles = false)
      : FreeListCounting(heap, options, finds_cycles, list_allowance(heap)) {}

  class Local;

  /// Says `young` if it has left cycles or references as they were.
  CollectionKind collect(StoppedWorld& world, CollectionKind kind) override;
  void verify(const StoppedWorld& world) override;
  std::optional<std::uint64_t> count_of(ObjectRef object) const override {
    return reference_count(object);
  }

 private:
  /// What one thread has yet to free.
  struct Backlog {
    bool empty() const { return listed.empty() && cascade.empty(); }
    void take_over(Backlog& other);

    /// Each has the `listed` bit, and only the owner of its list may free it.
    std::vector<ObjectRef> listed;
    Cascade cascade;
  };

  static Bytes list_allowance(const Heap& heap) { return heap.config().size / 256; }

  void free_backlog(StoppedWorld& world);

  /// From threads that have exited or been flushed.
  std::mutex mutex_;
  Backlog unowned_;
  std::atomic<bool> has_unowned_{false};
};

class Refcount::Local : public FreeListCounting::Local {
 public:
  Local(Refcount& collector, Thread& thread);

  [[gnu::always_inline]] void on_new(ObjectRef object) override {
    if (previous_) [[unlikely]] {
      list_unstored(previous_);
    }
    previous_ = std::exchange(newest_, object);
  }

  [[gnu::always_inline]] void initialise(ObjectRef /*holder*/, Slot& slot,
                                         ObjectRef value) override {
    increment(value);
    slot.set(value);
  }
  [[gnu::always_inline]] void store(ObjectRef /*holder*/, Slot& slot, ObjectRef value) override {
    increment_for_store(value);
    ++work_.atomic_operations;
    release(slot.exchange(value));
  }
  bool compare_and_swap(ObjectRef /*holder*/, Slot& slot, ObjectRef expected,
                        ObjectRef value) override {
    increment_for_store(value);
    ++work_.atomic_operations;
    const bool swapped = slot.compare_and_swap(expected, value);
    release(swapped ? expected : value);
    return swapped;
  }

  [[gnu::always_inline]] void retain(ObjectRef object) override { increment(object); }
  [[gnu::always_inline]] void release(ObjectRef object) final {
    if (object) decrement_and_stamp(object);
  }

  void at_safepoint() override;
  void flush() override;

 private:
  struct RunningCounts;

  /// Says whether the count was zero.
  [[gnu::always_inline]] bool increment(ObjectRef object) {
    if (!object) return false;
    ++work_.increments;
    if (object == newest_ || object == previous_) {
      (object == newest_ ? newest_ : previous_) = {};
      ++object.private_header().word;
      return true;
    }
    return increment_atomically(object).count() == 0;
  }

  /// Storing an object that only a bare Ref holds may close a cycle that no decrement will touch.
  [[gnu::always_inline]] void increment_for_store(ObjectRef value) {
    if (increment(value) && candidates_ != nullptr) suspect(value);
  }

  void decrement_and_stamp(ObjectRef object);
  template <bool Stamps>
  void decrement(ObjectRef object);
  void list(ObjectRef object);
  void list_unstored(ObjectRef& object);

  void on_step(Bytes size) override;
  void reclaim();
  bool advance_epochs();
  void examine_list();

  /// The last two objects allocated, until their first count. No other thread knows of them.
  ObjectRef newest_, previous_;
  Refcount& collector_;
  Safepoints& safepoints_;
  Backlog backlog_;
  std::size_t list_is_long_at_;
  std::uint64_t examined_in_epoch_ = 0;
  /// Until then, the thread asks for no new epoch unless it has more to free.
  Clock::time_point quiet_until_;
};

}  // namespace gclab
