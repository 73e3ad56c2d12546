#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/collector.hpp"
#include "runtime/cycle_runner.hpp"
#include "runtime/executor.hpp"
#include "runtime/heap_memory.hpp"
#include "runtime/interleaver.hpp"
#include "runtime/monitors.hpp"
#include "runtime/recorder.hpp"
#include "runtime/reference_processor.hpp"
#include "runtime/root_table.hpp"
#include "safepoint/safepoints.hpp"

namespace gclab {

class SafeRegion;
struct HeapUse;

/// Looks at the heap inside each stop, on the thread that made the stop.
class HeapObserver {
 public:
  virtual ~HeapObserver() = default;
  virtual void before_collection(StoppedWorld& /*world*/) {}
  virtual void after_collection(StoppedWorld& /*world*/, CollectionKind /*done*/) {}
  /// At the end of each short stop of a concurrent cycle, which is no collection.
  virtual void after_cycle_stop(StoppedWorld& /*world*/) {}
  /// In a walkable heap, a counting collector also tells of each object as it frees it, on
  /// whichever thread does that.
  virtual void on_reclaimed(ObjectRef /*object*/) {}
};

struct HeapConfig {
  bool is_repeatable() const { return repeatable || interleaving; }

  Bytes size = 64_MiB;
  int gc_threads = 1;
  Assignments options;
  /// Fault every page in at the start.
  bool touch = false;
  bool record_spans = false;
  /// Collector::for_each_object must work, even if that costs time and a table.
  bool walkable = false;
  bool poison_free_memory = false;
  /// A checked mutator collects at every Nth poll or allocation; 0 for never.
  std::uint64_t collect_every = 0;
  /// A concurrent collector has no threads and reads no clock. Only mutators and stops work on its
  /// cycles, so a run with one mutator repeats exactly.
  bool repeatable = false;
  /// A seed. The heap is then repeatable, the pieces of its cycles are tiny, and checked mutators
  /// do them at polls and allocations that the seed chooses.
  std::optional<std::uint64_t> interleaving;
  HeapObserver* observer = nullptr;
  /// How long an allocation waits for one finalizer, which may need a lock that the waiter holds.
  Duration finalizer_patience = std::chrono::seconds{2};
  /// The heap starts here or above. A high one shows whether addresses are narrowed anywhere.
  Address lowest_address;
};

/// Native tables that name heap objects through ReferenceProcessor::dictionary.
class NativeTables {
 public:
  virtual ~NativeTables() = default;
  virtual Bytes metaspace() const = 0;
  /// Forgets some of the entries that a collection has cleared, and says whether the sweep has more
  /// to do. Mutators may be running.
  virtual bool sweep_some() = 0;
};

/// One managed heap: its memory, its collector, its threads and its roots. It decides when to
/// collect and when to give up; the collector decides how.
class Heap {
 public:
  /// Throws InputError.
  Heap(CollectorType type, HeapConfig config);
  ~Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  const HeapConfig& config() const { return config_; }
  const CollectorType& type() const { return type_; }
  const Traits& traits() const { return traits_; }
  Collector& collector() const { return *collector_; }
  HeapMemory& memory() { return memory_; }
  Safepoints& safepoints() { return safepoints_; }
  Recorder& recorder() { return recorder_; }
  Executor& executor() { return executor_; }
  CycleRunner& cycles() { return cycles_; }
  Interleaver& interleaver() { return interleaver_; }
  Monitors& monitors() { return monitors_; }
  ReferenceProcessor& references() { return references_; }
  RootTable& roots(RootKind kind) { return roots_[static_cast<std::size_t>(kind)]; }

  Bytes used() const;
  std::uint64_t collections() const { return collections_; }

  /// Asks for a collection at `thread`'s next safepoint. For barriers, which cannot stop.
  void request_collection(Thread& thread, CollectionKind kind);
  /// The same for the stop that a cycle needs. With no `thread`, it asks whichever polls first.
  void request_cycle_stop(Thread* thread);
  int running_threads();
  /// Whether the calling thread, which is running, is inside a stop that it has made.
  bool is_stopped() const { return is_stopped_; }
  /// Stops the world without collecting, and records no pause. For tools and tests.
  void inspect(Thread& self, const std::function<void(StoppedWorld&)>& look);

  /// A heap has one set at most; null removes it. The caller is a running mutator.
  void set_native_tables(NativeTables* tables);
  /// For after the reference processor has seen all references. Drops what that has cleared.
  Steps shrink_tables();
  /// A root of kind `thread`, which ends with its thread.
  Slot& thread_object(const Thread& thread);

  /// Waits in a safe region, and says whether `ready` came true. Throws Cancelled. Whoever changes
  /// what `ready` reads calls wake_waiters; a collection that fills a queue does. Meanwhile the
  /// waiter does for a concurrent cycle what nobody else may: its stops and, if it has no threads,
  /// its work on references, and the rest too once allocation has ceased.
  bool wait(Thread& self, const std::function<bool()>& ready, std::optional<Duration> timeout = {});
  /// The same, but deaf to cancellation.
  bool wait_in(const SafeRegion& region, const std::function<bool()>& ready,
               std::optional<Duration> timeout = {});
  void wake_waiters();
  /// Lets the finalizer thread catch up, unless it is stuck. A safepoint.
  void await_finalizer_thread(Thread& self);

  /// Unwinds every thread at its next poll or wait. The caller is no mutator, or is in a safe
  /// region. The first failure is kept.
  void cancel(std::exception_ptr failure);
  bool is_cancelled() const { return cancelled_; }
  /// Once the cancelled threads are gone, makes the heap usable again and returns the failure.
  std::exception_ptr recover();

 private:
  friend class Thread;
  friend class StoppedWorld;

  void add_thread(Thread& thread);
  void remove_thread(Thread& thread);
  void sleep_unless_cancelled(Duration length);

  void collect(Thread& self, CollectionKind kind, Cause cause, bool clear_soft_references);
  void collect_if_requested(Thread& self);
  void stop_for_cycle(Thread& self);
  /// Returns nothing, at once, if somebody has collected since `collections_seen`.
  Address collect_and_allocate(Thread& self, Bytes size, std::uint64_t collections_seen);
  /// Returns nothing if only finalizers can make room.
  Address make_room(StoppedWorld& world);
  bool finalizers_may_make_room();
  bool exceeds_overhead_limit(const StoppedWorld& world);
  Bytes metaspace() const {
    return native_tables_ != nullptr ? native_tables_->metaspace() : Bytes{};
  }
  bool sweep_some_native_tables();
  /// For a request that no collection could help. A safepoint.
  [[noreturn]] void refuse(Thread& self, std::string_view reason, Bytes requested);
  [[noreturn]] void out_of_memory(std::string_view reason, Bytes requested,
                                  const HeapUse& use) const;

  const CollectorType type_;
  const HeapConfig config_;
  const Traits traits_ = type_.info.traits_with(config_.options);
  HeapMemory memory_;
  Safepoints safepoints_;
  Recorder recorder_;
  Executor executor_;
  std::array<RootTable, root_kind_names.size()> roots_;
  Monitors monitors_;
  ReferenceProcessor references_;
  /// Keeps the tables from being removed in a piece of their sweep.
  std::mutex native_tables_mutex_;
  NativeTables* native_tables_ = nullptr;

  /// Guards `threads_` against other running threads, `thread_objects_` and `failure_`.
  std::mutex mutex_;
  std::vector<Thread*> threads_;
  std::map<const Thread*, Slot*> thread_objects_;
  std::atomic<bool> cancelled_{false};
  std::exception_ptr failure_;
  std::condition_variable sleepers_;

  std::atomic<std::uint64_t> collections_{0};
  std::atomic<bool> young_requested_{false}, full_requested_{false}, cycle_stop_requested_{false};
  /// These belong to the thread that has the turn.
  bool is_stopped_ = false;
  bool memory_is_tight_ = false;
  int futile_collections_ = 0;
  int futile_finalizations_ = 0;
  std::uint64_t finalizations_awaited_ = 0;
  Clock::time_point last_full_collection_ = Clock::now();

  CycleRunner cycles_{*this};
  Interleaver interleaver_{*this};
  /// Last, because its constructor may use all of the above.
  std::unique_ptr<Collector> collector_;
};

}  // namespace gclab
