#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "collectors/all.hpp"
#include "runtime/global_root.hpp"
#include "runtime/managed_thread.hpp"
#include "runtime/stopped_world.hpp"

namespace gclab {

struct Link : Object {
  Field<Link> next;
  Field<Object> cargo;
  std::int64_t value;
  static constexpr std::tuple references{&Link::next, &Link::cargo};
};

using M = CheckedMutator;

struct Rung {
  std::string collector;
  Assignments options;

  friend std::ostream& operator<<(std::ostream& out, const Rung& rung) {
    out << rung.collector;
    for (const auto& [name, value] : rung.options) out << ':' << name << '=' << value;
    return out;
  }
};

/// A heap of one counting collector, and a mutator on it.
class CountingTest : public testing::TestWithParam<Rung> {
 protected:
  M& start(Bytes size, bool checked = true, Assignments options = {}) {
    options.insert(GetParam().options.begin(), GetParam().options.end());
    mutator_.reset();
    const std::vector<CollectorType> types = all_collector_types();
    const auto type = std::ranges::find(types, GetParam().collector,
                                        [](const CollectorType& each) { return each.info.name; });
    heap_.emplace(
        *type,
        HeapConfig{
            .size = size, .options = options, .walkable = checked, .poison_free_memory = checked});
    return mutator_.emplace(*heap_);
  }

  /// Each of these stops the world without collecting.
  Bytes unreclaimed() {
    Bytes total;
    heap_->inspect(*mutator_,
                   [&](StoppedWorld& world) { total = heap_->collector().object_bytes(world); });
    return total;
  }
  std::uint64_t counter(const std::string& name) {
    unreclaimed();  // Flushes every thread, and waits for lazy decrements.
    return heap_->collector().counters().at(name);
  }
  void verify() {
    heap_->inspect(*mutator_, [&](StoppedWorld& world) {
      try {
        heap_->collector().verify(world);
      } catch (const BrokenInvariant& broken) {
        ADD_FAILURE() << broken.what;
      }
    });
  }

  std::uint64_t freed_as_cycles() {
    return counter("bytes_freed_by_trial_deletion") + counter("bytes_freed_by_backup_trace");
  }

  /// Brings the counts up to date, and frees by them.
  void count_only() {
    if (GetParam().collector == "refcount" || GetParam().collector == "refcount-cycles") {
      mutator_->barriers().at_safepoint();
    } else {
      heap_->request_collection(*mutator_, CollectionKind::young);
    }
    mutator_->poll();
  }

  Bytes collect() {
    verify();
    mutator_->collect();
    verify();
    return unreclaimed();
  }

  std::optional<Heap> heap_;
  std::optional<M> mutator_;
};

inline Ref<Link, M> make_list(M& mutator, int length, Ref<Link, M> first = {}) {
  for (int i = 0; i < length; ++i) first = make<Link>(mutator, first);
  return first;
}

inline Ref<Link, M> make_ring(M& mutator, int length) {
  const Root last{mutator, make<Link>(mutator)};
  mutator.store(last, &Link::next, make_list(mutator, length - 1, last));
  return last;
}

}  // namespace gclab
