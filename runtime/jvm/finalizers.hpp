#pragma once

// Finalization as HotSpot does it: each finalizable object has a final reference, which a
// collection queues in place of reclaiming the object. That happens once, so a finalizer that
// resurrects its object does not run again.

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>

#include "runtime/global_root.hpp"
#include "runtime/managed_thread.hpp"

namespace gclab {

enum class Finalization : std::uint8_t {
  on_thread,  ///< On a thread named "finalizer", which starts with the first Finalizers::define.
  on_request  ///< Only in Finalizers::run_pending.
};

/// It may do all that a mutator can. On the finalizer thread, an exception cancels the run.
using Finalizer = std::function<void(CheckedMutator&, Handle<Object, CheckedMutator>)>;

struct FinalReference : Reference {
  static constexpr int tag_width = 24;

  /// No root leads here, so the verifier numbers the object to know it again once it has moved.
  std::uint32_t verifier_tag : tag_width;
  const Finalizer* method;
};
static_assert(size_of<FinalReference> == size_of<Reference> + 8_B, "the tag takes only padding");

class Finalizers {
 public:
  /// Stands for the `finalize` method of one class.
  using Method = const Finalizer*;

  Method define(Finalizer finalizer);

  // These are safepoints.

  /// Makes the object finalizable.
  void attach(Thread& thread, const Pointer auto& object, Method method) {
    attach_to(thread, object.object(), method);
  }
  /// Runs the pending finalizers on this thread, and says how many. Inside a finalizer it runs
  /// none.
  std::size_t run_pending(CheckedMutator& mutator);
  /// Waits until the finalizer thread has none left. Throws Cancelled.
  void await_pending(Thread& thread);

  /// Selected by a collection, and not yet finished.
  std::uint64_t pending() const { return backlog_.selected - backlog_.finalized; }

 private:
  friend class Vm;

  Finalizers(Thread& thread, Finalization mode);
  /// Waits for the finalizer that is running. The rest never run, as when a JVM exits.
  void close();

  void attach_to(Thread& thread, ObjectRef object, Method method);
  void keep_pace(Thread& thread, Bytes attached);
  bool run_one(CheckedMutator& mutator);
  void serve(CheckedMutator& mutator);

  Heap& heap_;
  FinalizerBacklog& backlog_;
  const Finalization mode_;
  TableSlot queue_;
  std::mutex methods_mutex_;
  std::deque<Finalizer> methods_;
  std::atomic<std::uint64_t> bytes_attached_{0}, collections_at_last_pace_{0};
  std::atomic<bool> stopping_{false};
  std::optional<ManagedThread> thread_;
};

}  // namespace gclab
