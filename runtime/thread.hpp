#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>

#include "runtime/collector.hpp"
#include "runtime/shadow_stack.hpp"
#include "safepoint/safepoints.hpp"

namespace gclab {

/// The part of a mutator that is the same on every collector: its roots and its slow paths.
///
/// Where a member takes `held`, those are the caller's bare references. They are roots for the
/// length of the call, and are updated if their objects move.
class Thread : public Participant {
 public:
  /// The calling thread's mutator.
  static Thread& current();

  Heap& heap() const { return heap_; }
  /// Through virtual calls; a mutator has a faster way.
  CollectorLocal& local() const { return *local_; }
  ShadowStack& stack() { return stack_; }

  /// Collects and waits. This and the next are safepoints.
  void collect(CollectionKind kind = CollectionKind::full, bool clear_soft_references = false);
  /// In a safe region.
  void sleep(Duration length);

  /// Counts the places where this thread could have been stopped. Exact only in checked mode.
  static std::uint64_t safepoints_passed() { return safepoints_passed_; }
  static void expire_refs() { ++safepoints_passed_; }

 protected:
  Thread(Heap& heap, const std::string& name);
  ~Thread();

  /// A stop sees the thread from `start` to `finish`. Neither is a safepoint.
  void start(CollectorLocal& local);
  void finish();

  /// Throws Cancelled.
  void poll_slow(std::span<ObjectRef> held);
  /// The slow path of allocation, which may collect. Throws OutOfMemory and Cancelled.
  ObjectRef allocate_zeroed(Header header, std::uint64_t length, std::span<ObjectRef> held);
  /// The same for an array that is too long to zero without polling.
  ObjectRef allocate_long_array(Header header, std::uint64_t length);
  /// What checked mode does at each poll and allocation.
  void checkpoint(std::span<ObjectRef> held);

  /// How much is zeroed or copied between polls: tens of microseconds of work.
  static constexpr Bytes piece_size = 256_KiB;

 private:
  friend class Heap;
  friend class StoppedWorld;
  class Hold;

  /// Writes the header and the length, and nothing else.
  ObjectRef allocate_slow(Header header, std::uint64_t length, std::span<ObjectRef> held);
  void pass_safepoint();
  void report_allocation();

  static inline thread_local std::uint64_t safepoints_passed_ = 0;

  ShadowStack stack_;
  Heap& heap_;
  CollectorLocal* local_ = nullptr;
  std::uint64_t checkpoints_ = 0;
};

/// While this exists the thread touches no managed object, and no stop waits for it.
class SafeRegion {
 public:
  explicit SafeRegion(Thread& thread);
  ~SafeRegion();
  SafeRegion(const SafeRegion&) = delete;
  SafeRegion& operator=(const SafeRegion&) = delete;

 private:
  Thread& thread_;
  Clock::time_point start_;
};

}  // namespace gclab
