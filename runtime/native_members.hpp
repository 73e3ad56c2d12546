#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <utility>

#include "runtime/jvm/handles.hpp"

namespace gclab {

/// Members that cannot lie in the heap, because they have destructors or must not move. Each
/// belongs to one managed object, which keeps a plain pointer to it, and is destroyed once: after a
/// collection has found that object dead, or else with this table.
///
/// Any running mutator may call any member, or destroy the table. None is a safepoint, and no
/// destructor of a T may be one.
template <class T>
class NativeMembers {
 public:
  /// Makes a T from `arguments`. The first call after a collection also sweeps.
  template <class... Arguments>
  T* add(Thread& thread, const Pointer auto& owner, Arguments&&... arguments) {
    const std::uint64_t collections =
        thread.heap().collections() + thread.heap().cycles().cycles_finished();
    if (swept_after_ != collections && swept_after_.exchange(collections) != collections) sweep();
    std::list<Entry> added;
    T* const member =
        &added
             .emplace_back(WeakHandle<Object>{thread, owner}, std::forward<Arguments>(arguments)...)
             .member;
    const std::lock_guard lock{mutex_};
    entries_.splice(entries_.end(), added);
    return member;
  }

  /// Destroys, on this thread, the members of the objects that collections have found dead.
  void sweep() {
    std::list<Entry> dead;  // Ends after the lock, so that a destructor may use this table.
    const std::lock_guard lock{mutex_};
    for (auto next = entries_.begin(); next != entries_.end();) {
      const auto entry = next++;
      if (entry->owner.is_cleared()) dead.splice(dead.end(), entries_, entry);
    }
  }

  std::size_t size() const {
    const std::lock_guard lock{mutex_};
    return entries_.size();
  }

 private:
  struct Entry {
    template <class... Arguments>
    explicit Entry(WeakHandle<Object> owner, Arguments&&... arguments)
        : owner(std::move(owner)), member(std::forward<Arguments>(arguments)...) {}

    WeakHandle<Object> owner;
    T member;
  };

  mutable std::mutex mutex_;
  std::list<Entry> entries_;
  std::atomic<std::uint64_t> swept_after_{0};
};

}  // namespace gclab
