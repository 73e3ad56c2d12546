#include "runtime/heap.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/assert.hpp"
#include "runtime/errors.hpp"
#include "runtime/heap_use.hpp"
#include "runtime/stopped_world.hpp"
#include "runtime/thread.hpp"

namespace gclab {

Bytes Collector::object_bytes(const StoppedWorld& world) {
  Bytes total;
  for_each_object(world, [&](ObjectRef object) { total += object.size(); });
  return total;
}

void Collector::finish_cycle(StoppedWorld& world) { world.heap().cycles().finish_in(world); }

Heap::Heap(CollectorType type, HeapConfig config)
    : type_(std::move(type)),
      config_(std::move(config)),
      memory_(config_.size, config_.touch, config_.poison_free_memory, config_.lowest_address),
      recorder_(config_.record_spans),
      executor_(config_.gc_threads, recorder_),
      collector_(type_.create(
          *this, Settings{type_.info.options, config_.options, type_.info.name + " option"})) {}

Heap::~Heap() {
  invariant(threads_.empty(), "a heap outlives its mutators");
  cycles_.shut_down();
}

Bytes Heap::used() const { return total_of(collector_->usage()).used; }

void Heap::add_thread(Thread& thread) {
  const std::lock_guard lock{mutex_};
  threads_.push_back(&thread);
}

void Heap::remove_thread(Thread& thread) {
  std::unique_lock lock{mutex_};
  if (const auto entry = thread_objects_.extract(&thread)) {
    lock.unlock();
    thread.local().release(entry.mapped()->exchange({}));
    roots(RootKind::thread).remove(*entry.mapped());
    thread.local().at_safepoint();
    thread.local().flush();
    lock.lock();
  }
  std::erase(threads_, &thread);
}

Slot& Heap::thread_object(const Thread& thread) {
  const std::lock_guard lock{mutex_};
  Slot*& slot = thread_objects_[&thread];
  if (slot == nullptr) slot = &roots(RootKind::thread).add();
  return *slot;
}

void Heap::set_native_tables(NativeTables* tables) {
  const std::lock_guard lock{native_tables_mutex_};
  invariant(tables == nullptr || native_tables_ == nullptr, "a heap has one Vm at a time");
  native_tables_ = tables;
}

bool Heap::sweep_some_native_tables() {
  const std::lock_guard lock{native_tables_mutex_};
  return native_tables_ != nullptr && native_tables_->sweep_some();
}

Steps Heap::shrink_tables() {
  while (sweep_some_native_tables()) co_yield Need::nothing;
  for (RootTable& table : roots_) table.shrink();
  references_.weak_handles().shrink();
  references_.dictionary().shrink();
}

void Heap::collect(Thread& self, CollectionKind kind, Cause cause, bool clear_soft_references) {
  if (!traits().reclaims) return;
  if (kind == CollectionKind::full && cause == Cause::explicit_request &&
      traits().young_before_full) {
    const Turn turn{safepoints_, &self};
    StoppedWorld world{*this, self, turn, cause};
    // To the program the two are one collection, which must decide about each reference only once.
    world.defer_references();
    if (world.collect(CollectionKind::young, clear_soft_references) == CollectionKind::full) return;
  }
  const Turn turn{safepoints_, &self};
  StoppedWorld world{*this, self, turn, cause};
  world.collect(kind, clear_soft_references);
}

void Heap::request_collection(Thread& thread, CollectionKind kind) {
  if (!traits().reclaims) return;
  (kind == CollectionKind::young ? young_requested_ : full_requested_) = true;
  thread.arm_poll();
}

void Heap::request_cycle_stop(Thread* thread) {
  cycle_stop_requested_ = true;
  if (thread != nullptr) return thread->arm_poll();
  const std::lock_guard lock{mutex_};
  for (Thread* each : threads_) each->arm_poll();
  // Every thread may be in a safe region, or about to enter one.
  sleepers_.notify_all();
}

int Heap::running_threads() {
  const std::lock_guard lock{mutex_};
  return static_cast<int>(
      std::ranges::count(threads_, Participant::State::running, &Thread::state));
}

void Heap::stop_for_cycle(Thread& self) {
  const Turn turn{safepoints_, &self};
  if (cycles_.state() != CycleRunner::State::needs_stop) return;
  StoppedWorld{*this, self, turn, Cause::collector_request}.continue_cycle();
}

void Heap::collect_if_requested(Thread& self) {
  if (cycle_stop_requested_ && cycle_stop_requested_.exchange(false)) stop_for_cycle(self);
  if (!young_requested_ && !full_requested_) return;
  const Turn turn{safepoints_, &self};
  if (!young_requested_ && !full_requested_) return;
  StoppedWorld world{*this, self, turn, Cause::collector_request};
  world.collect(full_requested_ ? CollectionKind::full : CollectionKind::young, false);
}

Address Heap::collect_and_allocate(Thread& self, Bytes size, std::uint64_t collections_seen) {
  if (size > config_.size) refuse(self, "the request is larger than the heap", size);
  if (!traits().reclaims) refuse(self, "this collector never reclaims", size);
  {
    const Turn turn{safepoints_, &self};
    if (collections_ != collections_seen) return {};
    // Allocating inside the stop means that no other thread can take the space first.
    StoppedWorld world{*this, self, turn, Cause::allocation_failure, size};
    if (const auto address = make_room(world)) {
      futile_finalizations_ = 0;
      return address;
    }
  }
  await_finalizer_thread(self);
  return {};
}

Address Heap::make_room(StoppedWorld& world) {
  const Bytes size = world.wanted();
  const auto allocate = [&] { return world.self().local().allocate_slow(size); };
  if (world.collect(CollectionKind::young, false) != CollectionKind::full) {
    if (const Address address = allocate()) return address;
    world.collect(CollectionKind::full, false);
  }
  if (exceeds_overhead_limit(world)) {
    out_of_memory("five collections in a row took 98% of the time and freed under 2%", size,
                  HeapUse::after_full_collection(world));
  }
  if (const Address address = allocate()) return address;
  if (references_.kept_soft_references()) {
    world.collect(CollectionKind::full, true);
    if (const Address address = allocate()) return address;
  }
  if (finalizers_may_make_room()) return {};
  out_of_memory("a full collection did not make room", size,
                HeapUse::after_full_collection(world).with_no_room_for(size));
}

bool Heap::finalizers_may_make_room() {
  const FinalizerBacklog& backlog = references_.backlog();
  if (!backlog.is_worth_awaiting()) return false;
  if (backlog.finalized < finalizations_awaited_) return true;
  // Finalizers that leave new finalizable garbage behind must not put off the verdict for ever.
  constexpr int most_rounds = 8;
  finalizations_awaited_ = backlog.selected;
  if (++futile_finalizations_ <= most_rounds) return true;
  futile_finalizations_ = 0;
  return false;
}

void Heap::await_finalizer_thread(Thread& self) {
  FinalizerBacklog& backlog = references_.backlog();
  const std::uint64_t goal = backlog.selected;
  const auto is_over = [&] { return backlog.finalized >= goal || !backlog.is_worth_awaiting(); };
  for (;;) {
    const std::uint64_t before = backlog.finalized;
    if (wait(self, is_over, config_.finalizer_patience)) return;
    if (backlog.finalized == before) backlog.stuck_at = before;
  }
}

bool Heap::exceeds_overhead_limit(const StoppedWorld& world) {
  const Clock::time_point now = Clock::now();
  const Duration since_last = now - std::exchange(last_full_collection_, now);
  const bool took_the_time = (now - world.requested_at()) * 100 >= since_last * 98;
  const SpaceUsage before = total_of(world.record().before);
  const bool freed_little = used() + before.capacity / 50 > before.used;
  const bool futile = took_the_time && freed_little && !references_.kept_soft_references() &&
                      !references_.backlog().is_worth_awaiting();
  futile_collections_ = futile ? futile_collections_ + 1 : 0;
  if (futile_collections_ < 5) return false;
  futile_collections_ = 0;
  return true;
}

void Heap::refuse(Thread& self, std::string_view reason, Bytes requested) {
  HeapUse use;
  inspect(self, [&](StoppedWorld& world) {
    // Threads tend to fail together, and only the first one's message is read.
    if (is_cancelled()) throw Cancelled{};
    use = HeapUse::without_collection(world);
  });
  out_of_memory(reason, requested, use);
}

void Heap::out_of_memory(std::string_view reason, Bytes requested, const HeapUse& use) const {
  throw OutOfMemory{reason, requested, used(), config_.size, to_string(use)};
}

void Heap::inspect(Thread& self, const std::function<void(StoppedWorld&)>& look) {
  Thread::expire_refs();
  const Turn turn{safepoints_, &self};
  StoppedWorld world{*this, self, turn, Cause::explicit_request};
  look(world);
}

void Heap::cancel(std::exception_ptr failure) {
  {
    const std::lock_guard lock{mutex_};
    if (!failure_) failure_ = std::move(failure);
    cancelled_ = true;
  }
  sleepers_.notify_all();
  monitors_.wake_all();
  safepoints_.arm_all_polls();
}

std::exception_ptr Heap::recover() {
  const std::lock_guard lock{mutex_};
  cancelled_ = false;
  sleepers_.notify_all();
  return std::exchange(failure_, nullptr);
}

bool Heap::wait(Thread& self, const std::function<bool()>& ready, std::optional<Duration> timeout) {
  // How long a cycle with no threads may go without an allocation before it counts as deserted.
  constexpr Duration patience = std::chrono::milliseconds{5};
  const Clock::time_point start = Clock::now();
  const auto has_timed_out = [&] { return timeout && Clock::now() - start >= *timeout; };
  for (;;) {
    const bool watches_cycle = cycles_.has_no_threads();
    const Bytes allocated = recorder_.allocated();
    std::optional<Duration> nap;
    if (timeout) nap = *timeout - (Clock::now() - start);
    if (watches_cycle) nap = std::min(nap.value_or(patience), patience);

    bool came_true = false;
    const auto wakes = [&] {
      came_true = is_cancelled() || ready();
      return came_true || young_requested_ || full_requested_ || cycles_.needs_waiters() ||
             (!watches_cycle && cycles_.has_no_threads());
    };
    const bool was_woken = wait_in(SafeRegion{self}, wakes, nap);
    self.pass_safepoint();
    if (came_true || has_timed_out()) return came_true;

    const auto is_needed = [&] {
      return cycles_.needs_waiters() ||
             (!was_woken && cycles_.has_no_threads() && recorder_.allocated() == allocated);
    };
    const auto is_over = [&] {
      const std::lock_guard lock{mutex_};
      return !is_needed() || has_timed_out() || ready();
    };
    if (is_needed()) cycles_.stall(self, {}, is_over);
  }
}

bool Heap::wait_in(const SafeRegion& /*region*/, const std::function<bool()>& ready,
                   std::optional<Duration> timeout) {
  std::unique_lock lock{mutex_};
  if (timeout) return sleepers_.wait_for(lock, *timeout, ready);
  sleepers_.wait(lock, ready);
  return true;
}

void Heap::wake_waiters() {
  const std::lock_guard lock{mutex_};
  sleepers_.notify_all();
}

void Heap::sleep_unless_cancelled(Duration length) {
  std::unique_lock lock{mutex_};
  sleepers_.wait_for(lock, length, [&] { return is_cancelled(); });
}

}  // namespace gclab
