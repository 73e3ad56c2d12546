#pragma once

// What native code holds objects with, as in JNI. Its global handle is GlobalRoot. No member is a
// safepoint.

#include <vector>

#include "runtime/global_root.hpp"

namespace gclab {

/// A `jni-local` root. It must not be used once its frame has ended.
template <class T>
class LocalHandle {
 public:
  template <class M>
  Ref<T, M> get(M& /*mutator*/) const {
    return Ref<T, M>{slot_->get()};
  }
  /// Lets go before the frame ends, as DeleteLocalRef does.
  void reset(Thread& thread) { thread.local().release(slot_->exchange({})); }

 private:
  friend class LocalFrame;
  explicit LocalHandle(Slot& slot) : slot_(&slot) {}

  Slot* slot_;
};

/// The frame of a native call. Its handles stay roots while the thread is in a safe region.
class LocalFrame {
 public:
  explicit LocalFrame(Thread& thread) : thread_(thread) {}

  template <Pointer P>
  LocalHandle<typename P::Target> add(const P& value) {
    slots_.emplace_back(thread_, thread_.heap().roots(RootKind::jni_local), value.object());
    return LocalHandle<typename P::Target>{slots_.back().raw()};
  }

 private:
  Thread& thread_;
  std::vector<TableSlot> slots_;
};

/// A JNI weak handle. Unlike a weak reference it outlasts finalization, and so follows an object
/// that is resurrected.
template <class T>
class WeakHandle {
 public:
  WeakHandle(Thread& thread, const PointerTo<T> auto& value)
      : slot_(thread, thread.heap().references().weak_handles(), object_of(value)) {}

  template <class M>
  Ref<T, M> get(M& mutator) const {
    return Ref<T, M>{mutator.barriers().load_weak_handle(slot_.raw())};
  }
  bool is_cleared() const { return !slot_.raw().load(); }

 private:
  TableSlot slot_;
};

}  // namespace gclab
