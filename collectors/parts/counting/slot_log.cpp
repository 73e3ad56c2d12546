#include "collectors/parts/counting/slot_log.hpp"

#include <algorithm>

#include "collectors/parts/counting/count_audit.hpp"
#include "collectors/parts/native_charge.hpp"
#include "runtime/thread.hpp"
#include "safepoint/delicate_point.hpp"

namespace gclab {

SlotLog::SlotLog(HeapMemory& memory, Bytes allowance)
    : logged_(memory),
      most_pages_(allowance / Bytes{Page::capacity * (sizeof(Slot*) + sizeof(ObjectRef))}) {
  charge_for_native_memory(memory, allowance);
}

void SlotLog::Local::log(Slot& slot) {
  const ObjectRef before = slot.load();
  delicate_point();
  if (!logged_.set(Address::of(&slot))) return;
  if (pages_.empty() || pages_.back().slots.size() == Page::capacity) start_page();
  pages_.back().slots.push_back(&slot);
  if (before) pages_.back().overwritten.push_back(before);
}

[[gnu::noinline]] void SlotLog::Local::start_page() {
  // A thread's first page asks for nothing: in a small heap, many threads would never stop asking.
  if (++log_.pages_in_use_ > log_.most_pages_ && !pages_.empty()) {
    thread_.heap().request_collection(thread_, CollectionKind::young);
  }
  Page& page = pages_.emplace_back();
  if (pages_.size() == 1) return;
  page.slots.reserve(Page::capacity);
  page.overwritten.reserve(Page::capacity);
}

void SlotLog::reset(const Page& page, CountingWork& work) {
  for (const Slot* slot : page.slots) {
    const Address address = Address::of(slot);
    logged_.cell(logged_.cell_of(address)) &= ~Bits::mask_of(address);
  }
  --pages_in_use_;
  work.logged_slots += page.slots.size();
  work.atomic_operations += page.slots.size();
}

void SlotLog::gather(const Page& page, std::vector<std::span<Slot>>& runs) {
  for (Slot* slot : page.slots) {
    __builtin_prefetch(slot);
    runs.emplace_back(slot, 1);
  }
}

void SlotLog::add_unlogged_slots(const StoppedWorld& world, CountAudit& audit) const {
  world.heap().collector().for_each_object(world, [&](ObjectRef object) {
    if (!CountWord::of(object).has(CountWord::counted)) return;
    object.for_each_slot([&](const Slot& slot) {
      if (!logged_.test(Address::of(&slot))) audit.add(slot.get());
    });
  });
}

}  // namespace gclab
