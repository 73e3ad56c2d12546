#include "collectors/parts/counting/slot_log.hpp"

#include <algorithm>
#include <cstring>

#include "collectors/parts/counting/count_audit.hpp"
#include "runtime/thread.hpp"
#include "safepoint/delicate_point.hpp"

namespace gclab {

SlotLog::SlotLog(HeapMemory& memory, Bytes for_values)
    : logged_(memory),
      cards_(memory.take_table<std::uint8_t>(logged_.cell_count() / cells_in_card + 1)),
      values_(memory, for_values) {}

ObjectRef SlotLog::Local::log(Slot& slot) {
  const ObjectRef before = slot.load();
  delicate_point();
  const Address address = Address::of(&slot);
  if (!logged_.set(address)) return {};
  // Relaxed: only a stop reads the cards.
  std::atomic_ref{log_.cards_[logged_.cell_of(address) / cells_in_card]}.store(
      1, std::memory_order_relaxed);
  if (!before) return {};
  if (!writer_.append(before)) return before;
  // Only full pages count: in a small heap, many threads' first pages would never stop asking.
  if (writer_.has_filled_page() && ++log_.pages_filled_ * 5 > log_.values_.page_count() * 2) {
    thread_.heap().request_collection(thread_, CollectionKind::young);
  }
  return {};
}

RootSource SlotLog::take_slots(CountingWork& work) {
  // Enough to fill the prefetch queue, and few enough to be in the cache still when they are read.
  static constexpr std::size_t cards_in_chunk = 32;
  pages_filled_ = 0;
  std::vector<std::uint32_t> dirty;
  for (std::span rest = cards_; void* found = std::memchr(rest.data(), 1, rest.size());) {
    rest = cards_.subspan(static_cast<std::uint8_t*>(found) - cards_.data());
    rest.front() = 0;
    dirty.push_back(static_cast<std::uint32_t>(cards_.size() - rest.size()));
  }
  const std::size_t chunks = (dirty.size() + cards_in_chunk - 1) / cards_in_chunk;
  return {chunks, [this, &work, dirty = std::move(dirty)](std::size_t chunk, auto& runs) {
            const std::span rest = std::span{dirty}.subspan(chunk * cards_in_chunk);
            const std::size_t before = runs.size();
            for (const std::uint32_t card : rest.first(std::min(rest.size(), cards_in_chunk))) {
              gather(card, runs);
            }
            work.logged_slots += runs.size() - before;
            work.atomic_operations += runs.size() - before;
          }};
}

void SlotLog::gather(std::size_t card, std::vector<std::span<Slot>>& runs) {
  const std::size_t end = std::min((card + 1) * cells_in_card, logged_.cell_count());
  for (std::size_t cell = card * cells_in_card; cell < end; ++cell) {
    for (std::uint64_t& bits = logged_.cell(cell); bits != 0; bits &= bits - 1) {
      Slot* const slot = logged_.start_of(cell).as<Slot>() + std::countr_zero(bits);
      __builtin_prefetch(slot);
      runs.emplace_back(slot, 1);
    }
  }
}

void SlotLog::forget_slots(CountingWork& work) {
  const RootSource slots = take_slots(work);
  std::vector<std::span<Slot>> runs;
  for (std::size_t chunk = 0; chunk < slots.chunks; ++chunk, runs.clear()) {
    slots.gather(chunk, runs);
  }
}

void SlotLog::audit(const StoppedWorld& world, CountAudit& audit) const {
  world.heap().collector().for_each_object(world, [&](ObjectRef object) {
    if (!CountWord::of(object).has(CountWord::counted)) return;
    object.for_each_slot([&](const Slot& slot) {
      if (!logged_.test(Address::of(&slot))) audit.add(slot.get());
    });
  });
  for (const Values::Page page : values_.written()) audit.add(page);
}

}  // namespace gclab
