#pragma once

#include <utility>

#include "runtime/heap.hpp"
#include "runtime/ref.hpp"

namespace gclab {

/// A root that belongs to no stack: any thread may read, set and destroy it, in any order, provided
/// that the thread has a mutator and is running. No member is a safepoint.
template <class T>
class GlobalRoot {
 public:
  template <PointerTo<T> P = std::nullptr_t>
  explicit GlobalRoot(Thread& thread, const P& value = nullptr,
                      RootKind kind = RootKind::jni_global)
      : table_(&thread.heap().roots(kind)), slot_(&table_->add()) {
    set(thread, value);
  }
  ~GlobalRoot() {
    if (slot_ == nullptr) return;
    set(Thread::current(), nullptr);
    table_->remove(*slot_);
  }
  GlobalRoot(GlobalRoot&& other) noexcept
      : table_(other.table_), slot_(std::exchange(other.slot_, nullptr)) {}
  GlobalRoot& operator=(GlobalRoot&& other) noexcept {
    std::swap(table_, other.table_);
    std::swap(slot_, other.slot_);
    return *this;
  }

  template <class M>
  Ref<T, M> get(M& /*mutator*/) const {
    return Ref<T, M>{slot_->load()};
  }
  template <PointerTo<T> P>
  void set(Thread& thread, const P& value) {
    const ObjectRef target = object_of(value);
    thread.local().retain(target);
    thread.local().release(slot_->exchange(target));
  }

 private:
  RootTable* table_;
  Slot* slot_;
};

}  // namespace gclab
