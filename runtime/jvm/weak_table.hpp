#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "runtime/global_root.hpp"

namespace gclab {

/// Objects by name, held strongly by a young collection and weakly by a full one. The class
/// dictionary and the string table are one each. No member is a safepoint.
class WeakTable {
 public:
  /// Null if there is none.
  ObjectRef find(Thread& thread, const std::string& name);
  /// Returns the object of that name, which is `object` unless there was one already. The entry
  /// adds its `weight` to the table's for as long as it lasts.
  ObjectRef intern(Thread& thread, const std::string& name, ObjectRef object, Bytes weight = {});

  std::size_t size() const;
  Bytes weight() const;
  /// As NativeTables::sweep_some.
  bool sweep_some();

 private:
  struct Entry {
    TableSlot slot;
    Bytes weight;
  };

  /// These two need the lock.
  ObjectRef target_of(const std::string& name) const;
  void erase(const std::string& name);

  mutable std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  Bytes weight_;
  std::size_t next_bucket_ = 0;
};

}  // namespace gclab
