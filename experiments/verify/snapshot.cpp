#include "experiments/verify/snapshot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <unordered_set>
#include <utility>

namespace gclab {

class Snapshot::Comparison {
 public:
  Comparison(const Snapshot& before, const HeapGraph& after)
      : before_(before),
        after_(after),
        successors_(before.graph_.census().objects().size()),
        is_paired_(after.census().objects().size()) {}

  void pair(const Slot& slot, ObjectRef was) {
    const ObjectRef now = slot.get();
    if (!was && !now) return;
    if (!was) after_.fail("a slot was null before the collection", {}, &slot);
    if (!now) after_.fail("the collection cleared a reference to a live object", {}, &slot);

    ObjectRef& successor = successors_[*before_.graph_.census().number_of(was)];
    if (successor == now) return;
    if (successor) {
      after_.fail(
          "two slots that held one object now differ: it was copied twice, or one was not "
          "updated; the other holds " +
              after_.describe(successor),
          {}, &slot);
    }
    const std::uint32_t number = *after_.census().number_of(now);
    if (is_paired_[number] || !has_same_shape(was, now)) {
      after_.fail("a slot holds another object than it did before the collection", {}, &slot);
    }
    if (was != now && !before_.may_move_) {
      after_.fail("an object moved, though the collector's traits say that none does", now);
    }
    is_paired_[number] = true;
    successor = now;
    pending_.push_back({was, now});
  }

  void pair_weak(const Slot& slot, ObjectRef was) {
    const bool may_be_cleared = was && !before_.graph_.is_strongly_reachable(was);
    if (slot.get() || !may_be_cleared) pair(slot, was);
  }

  void close() {
    while (!pending_.empty()) {
      for (const Pair& objects : std::exchange(pending_, {})) compare(objects);
    }
  }

 private:
  struct Pair {
    ObjectRef was, now;
  };

  template <class T>
  const T& old(Address address) const {
    return *reinterpret_cast<const T*>(before_.copy_of(address));
  }

  bool has_same_shape(ObjectRef was, ObjectRef now) const {
    return old<Header>(was.address()).type() == now.type() &&
           (now.layout().element_size == 0 ||
            old<Array<char>>(was.address()).length == now.array_length());
  }

  void compare(Pair objects) {
    const auto [was, now] = objects;
    Bytes done{sizeof(Object)};
    if (before_.is_registered_reference_[*before_.graph_.census().number_of(was)]) {
      compare_reference(old<Reference>(was.address()), *now.as<Reference>());
      done = Address::of(&now.as<Reference>()->strength) - now.address();
    } else if (now.type() == header_of<ReferenceQueue>.type()) {
      return;
    }
    now.for_each_slot([&](const Slot& slot) {
      const Bytes offset = Address::of(&slot) - now.address();
      if (offset < done) return;
      if (offset > done) compare_payload(objects, done, offset);
      pair(slot, old<Slot>(objects.was.address() + offset).get());
      done = offset + Bytes{sizeof(Slot)};
    });
    compare_payload(objects, done, now.size());
  }

  void compare_reference(const Reference& was, const Reference& now) {
    pair_weak(now.referent, was.referent.get());
    if (now.referent.get()) pair(now.value, was.value.get());
  }

  void compare_payload(Pair objects, Bytes from, Bytes to) const {
    const std::byte* was = before_.copy_of(objects.was.address());
    const std::byte* now = objects.now.address().as();
    if (std::memcmp(was + from.count, now + from.count, (to - from).count) == 0) return;
    const auto offset =
        std::mismatch(was + from.count, was + to.count, now + from.count).first - was;
    after_.fail(
        fmt::format("the collection changed an object's payload: byte {} was {:#04x} and "
                    "is {:#04x}",
                    offset, std::to_integer<int>(was[offset]), std::to_integer<int>(now[offset])),
        objects.now);
  }

  const Snapshot& before_;
  const HeapGraph& after_;
  /// By number in the census before, and in the one after.
  std::vector<ObjectRef> successors_;
  std::vector<bool> is_paired_;
  std::vector<Pair> pending_;
};

Snapshot::Snapshot(const StoppedWorld& world, const ObjectNamer& name_of,
                   ObjectNamer name_of_former)
    : graph_(world, name_of, std::move(name_of_former)),
      heap_(world.heap().memory().whole()),
      may_move_(world.heap().traits().moves),
      bytes_(std::make_unique_for_overwrite<std::byte[]>(heap_.size().count)),
      is_registered_reference_(graph_.census().objects().size()) {
  const HeapCensus& census = graph_.census();
  for (const ObjectRef object : census.objects()) {
    if (!graph_.is_reachable(object)) continue;
    std::memcpy(copy_of(object.address()), object.address().as(), object.size().count);
    if (name_of) names_.emplace_hint(names_.end(), object, name_of(object));
  }
  for (const HeapGraph::Source& source : graph_.sources()) {
    if (const ObjectRef reference = census.containing(Address::of(source.slot))) {
      is_registered_reference_[*census.number_of(reference)] = true;
    }
  }
  ReferenceProcessor& references = world.heap().references();
  for (RootTable* table : {&references.weak_handles(), &references.dictionary()}) {
    table->for_each_chunk([&](std::span<Slot> slots) {
      for (const Slot& slot : slots) {
        if (slot.get()) weak_handles_.push_back({&slot, slot.get()});
      }
    });
  }
}

std::string Snapshot::name_of_former(ObjectRef object) const {
  if (!graph_.census().number_of(object) || !graph_.is_reachable(object)) return {};
  const auto named = names_.find(object);
  if (named != names_.end() && !named->second.empty()) return named->second;
  return type_and_address(reinterpret_cast<const Header*>(copy_of(object.address()))->type(),
                          object);
}

void Snapshot::compare_with(const HeapGraph& after) const {
  Comparison comparison{*this, after};
  for (const HeapGraph::Source& source : graph_.sources()) {
    if (source.kind) comparison.pair(*source.slot, source.target);
  }
  comparison.close();
  // The memory of a cleared handle may be gone.
  std::unordered_set<const Slot*> intact;
  for (const HeapGraph::Source& source : after.sources()) {
    if (!source.kind) intact.insert(source.slot);
  }
  const Slot cleared;
  for (const HeapGraph::Source& handle : weak_handles_) {
    comparison.pair_weak(intact.contains(handle.slot) ? *handle.slot : cleared, handle.target);
  }
  comparison.close();
}

}  // namespace gclab
