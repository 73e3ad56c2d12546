#include "runtime/jvm/weak_table.hpp"

namespace gclab {

ObjectRef WeakTable::find(Thread& thread, const std::string& name) {
  const std::lock_guard lock{mutex_};
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) return {};
  return thread.local().load_weak_handle(entry->second.slot.raw());
}

ObjectRef WeakTable::intern(Thread& thread, const std::string& name, ObjectRef object,
                            Bytes weight) {
  const std::lock_guard lock{mutex_};
  if (const auto entry = entries_.find(name); entry != entries_.end()) {
    const ObjectRef known = thread.local().load_weak_handle(entry->second.slot.raw());
    if (known) return known;
    // A concurrent cycle has cleared it, and has yet to sweep.
    weight_ -= entry->second.weight;
    entries_.erase(entry);
  }
  entries_.emplace(name, Entry{{thread, thread.heap().references().dictionary(), object}, weight});
  weight_ += weight;
  return object;
}

std::size_t WeakTable::size() const {
  const std::lock_guard lock{mutex_};
  return entries_.size();
}

Bytes WeakTable::weight() const {
  const std::lock_guard lock{mutex_};
  return weight_;
}

void WeakTable::sweep() {
  const std::lock_guard lock{mutex_};
  std::erase_if(entries_, [&](const auto& named) {
    const Entry& entry = named.second;
    if (entry.slot.raw().get()) return false;
    weight_ -= entry.weight;
    return true;
  });
  if (entries_.size() * 8 < entries_.bucket_count()) entries_.rehash(0);
}

}  // namespace gclab
