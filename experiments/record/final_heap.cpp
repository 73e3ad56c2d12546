#include "experiments/record/final_heap.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "workloads/hprof/reader.hpp"

namespace gclab::conversion {
namespace {

/// As HeapLog.address does it.
std::uint32_t logged_address(hprof::Id id) { return id >> 3; }

}  // namespace

/// Takes the dump in its own order, with addresses in place of objects.
class FinalHeap::Loader : public hprof::Visitor {
 public:
  void on_object(const hprof::DumpedObject& object) override {
    lowest = std::min(lowest, object.id);
    addresses.push_back(logged_address(object.id));
    entries.push_back({object.type_index, object.length, slots.size()});
    slots.resize(slots.size() + object.type.slots(object.length));
  }
  void on_reference(std::uint32_t slot, hprof::Id target) override {
    if (slot == hprof::referent_slot) {
      referents.emplace_back(addresses.back(), logged_address(target));
    } else {
      slots[entries.back().first_slot + slot] = logged_address(target);
    }
  }
  void on_root(RootKind /*kind*/, hprof::Id target) override {
    roots.push_back(logged_address(target));
  }

  hprof::Id lowest = ~hprof::Id{0};
  std::vector<Entry> entries;
  std::vector<std::uint32_t> addresses, slots, roots;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> referents;
};

FinalHeap::FinalHeap(const std::string& dump) {
  Loader loaded;
  classes_ = hprof::read_dump(dump, loaded);
  lowest_address_ = logged_address(loaded.lowest);
  index_addresses(loaded.addresses);

  objects_.resize(loaded.entries.size() + 1);
  for (std::size_t i = 0; i < loaded.entries.size(); ++i) {
    objects_[at(loaded.addresses[i])] = loaded.entries[i];
  }
  slots_ = std::move(loaded.slots);
  for (ObjectId& slot : slots_) slot = at(slot);
  for (const auto& [reference, referent] : loaded.referents) {
    referents_[at(reference)] = at(referent);
  }
  for (const hprof::DumpedClass* dumped : classes_.all())
    named_classes_[object_of(*dumped)] = dumped;

  for (const std::uint32_t root : loaded.roots) {
    if (const ObjectId object = at(root)) roots_.push_back(object);
  }
  std::ranges::sort(roots_);
  roots_.erase(std::ranges::unique(roots_).begin(), roots_.end());
}

void FinalHeap::index_addresses(std::span<const std::uint32_t> addresses) {
  for (const std::uint32_t address : addresses) {
    const std::uint32_t word = address - lowest_address_;
    if (word / 32 >= starts_.size()) starts_.resize(word / 32 + 1);
    starts_[word / 32].bits |= 1U << word % 32;
  }
  ObjectId next = 1;
  for (Starts& starts : starts_) {
    starts.first_object = next;
    next += std::popcount(starts.bits);
  }
}

ObjectId FinalHeap::at(std::uint32_t address) const {
  const std::uint32_t word = address - lowest_address_;
  if (address == 0 || word / 32 >= starts_.size()) return 0;
  const auto [bits, first_object] = starts_[word / 32];
  const std::uint32_t bit = 1U << word % 32;
  return (bits & bit) == 0 ? 0 : first_object + std::popcount(bits & (bit - 1));
}

const hprof::DumpedClass* FinalHeap::class_named_by(ObjectId object) const {
  const auto found = named_classes_.find(object);
  return found != named_classes_.end() ? found->second : nullptr;
}

ObjectId FinalHeap::object_of(const hprof::DumpedClass& dumped) const {
  return at(logged_address(dumped.id));
}

}  // namespace gclab::conversion
