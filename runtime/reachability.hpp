#pragma once

#include <vector>

#include "runtime/stopped_world.hpp"
#include "runtime/work_list.hpp"

namespace gclab {

/// Visits each strongly reachable object once, without the collector's tracing and without
/// changing the heap. For measurements and checks.
inline void for_each_reachable(const StoppedWorld& world, const ObjectVisitor& visit) {
  const Range heap = world.heap().memory().whole();
  std::vector<bool> seen(heap.size() / object_alignment);
  WorkList pending;
  const auto reach = [&](const Slot& slot) {
    if (!slot.get()) return;
    const ObjectRef target = world.heap().collector().resolve(slot.get());
    auto flag = seen[(target.address() - heap.begin) / object_alignment];
    if (!flag) pending.push(target);
    flag = true;
  };
  world.for_each_root([&](RootKind, std::span<Slot> slots) {
    for (const Slot& slot : slots) reach(slot);
  });
  while (const ObjectRef object = pending.pop()) {
    visit(object);
    object.for_each_slot(reach);
  }
}

inline Bytes reachable_bytes(const StoppedWorld& world) {
  Bytes total;
  for_each_reachable(world, [&](ObjectRef object) { total += object.size(); });
  return total;
}

}  // namespace gclab
