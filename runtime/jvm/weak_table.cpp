#include "runtime/jvm/weak_table.hpp"

#include <algorithm>
#include <vector>

namespace gclab {

ObjectRef WeakTable::target_of(const std::string& name) const {
  const auto entry = entries_.find(name);
  return entry == entries_.end() ? ObjectRef{} : entry->second.slot.raw().load();
}

// The barrier may have to wait for a concurrent cycle, so it reads a copy, outside the lock.

ObjectRef WeakTable::find(Thread& thread, const std::string& name) {
  std::unique_lock lock{mutex_};
  Slot copy{target_of(name)};
  lock.unlock();
  return thread.local().load_weak_handle(copy);
}

ObjectRef WeakTable::intern(Thread& thread, const std::string& name, ObjectRef object,
                            Bytes weight) {
  std::unique_lock lock{mutex_};
  for (ObjectRef dead; target_of(name) && target_of(name) != dead; lock.lock()) {
    dead = target_of(name);
    Slot copy{dead};
    lock.unlock();
    if (const ObjectRef known = thread.local().load_weak_handle(copy)) return known;
  }
  erase(name);
  entries_.emplace(name, Entry{{thread, thread.heap().references().dictionary(), object}, weight});
  weight_ += weight;
  return object;
}

void WeakTable::erase(const std::string& name) {
  if (const auto entry = entries_.extract(name)) weight_ -= entry.mapped().weight;
}

std::size_t WeakTable::size() const {
  const std::lock_guard lock{mutex_};
  return entries_.size();
}

Bytes WeakTable::weight() const {
  const std::lock_guard lock{mutex_};
  return weight_;
}

bool WeakTable::sweep_some() {
  constexpr std::size_t buckets_in_piece = 128;
  const std::lock_guard lock{mutex_};
  // If the table grows meanwhile, the entries that this misses wait for the next sweep.
  const std::size_t end = std::min(next_bucket_ + buckets_in_piece, entries_.bucket_count());
  std::vector<const std::string*> cleared;
  for (; next_bucket_ < end; ++next_bucket_) {
    for (auto entry = entries_.begin(next_bucket_); entry != entries_.end(next_bucket_); ++entry) {
      if (!entry->second.slot.raw().load()) cleared.push_back(&entry->first);
    }
  }
  for (const std::string* name : cleared) erase(*name);
  if (end < entries_.bucket_count()) return true;
  next_bucket_ = 0;
  if (entries_.size() * 8 < entries_.bucket_count()) entries_.rehash(0);
  return false;
}

}  // namespace gclab
