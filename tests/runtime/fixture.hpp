#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "collectors/all.hpp"
#include "runtime/global_root.hpp"
#include "runtime/jvm/handles.hpp"
#include "runtime/jvm/instances.hpp"
#include "runtime/jvm/references.hpp"
#include "runtime/jvm/vm.hpp"
#include "runtime/managed_thread.hpp"
#include "runtime/stopped_world.hpp"

namespace gclab {

inline void PrintTo(const CollectorType& type, std::ostream* out) { *out << type.info.name; }
inline void PrintTo(Bytes size, std::ostream* out) { *out << size.count << " bytes"; }

}  // namespace gclab

namespace gclab::runtime_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using namespace std::chrono_literals;

using M = CheckedMutator;
template <class T>
using Local = Root<T, M>;
using Finalized = Handle<Object, M>;

struct Node : Instance {
  Field<Object> next, other;
  int id;
  static constexpr auto references =
      std::tuple_cat(std::tuple{&Node::next, &Node::other}, Instance::references);
};

/// A heap with the test's thread as its mutator. Free memory is poisoned, so that a dangling
/// reference does not go unseen.
class HeapTest : public testing::TestWithParam<CollectorType> {
 protected:
  HeapTest() { restart({.size = 4_MiB}); }
  ~HeapTest() override { vm_.reset(); }

  void restart(HeapConfig config) {
    vm_.reset();
    mutator_.reset();
    heap_.reset();
    config.walkable = config.poison_free_memory = true;
    mutator_.emplace(heap_.emplace(GetParam(), std::move(config)));
  }

  Heap& heap() { return *heap_; }
  M& mutator() { return *mutator_; }
  /// The first call decides the mode.
  Vm& vm(Finalization mode = Finalization::on_request) {
    return vm_ ? *vm_ : vm_.emplace(mutator(), mode);
  }
  void end_vm() { vm_.reset(); }

  static Ref<Node, M> node(M& mutator, int id) {
    const auto made = make<Node>(mutator);
    made->id = id;
    return made;
  }
  Ref<Node, M> node(int id) { return node(mutator(), id); }
  /// Holds a new object on the stack.
  template <Pointer P>
  Local<typename P::Target> hold(const P& object) {
    return Local<typename P::Target>{mutator(), object};
  }
  /// `holder` is a root, so `target` may allocate.
  void link(Handle<Node, M> holder, const PointerTo<Object> auto& target) {
    mutator().store(holder, &Node::next, target);
  }
  template <class T = Node>
  Ref<T, M> next_of(Ref<Node, M> holder) {
    return Ref<T, M>{mutator().load(holder, &Node::next).object()};
  }

  void collect() { mutator().collect(); }
  void collect_young() { mutator().collect(CollectionKind::young); }
  /// Without the young collection that some collectors put before an explicit full one.
  void collect_exactly_once() {
    heap().request_collection(mutator(), CollectionKind::full);
    mutator().poll();
  }
  Collection last_collection() { return heap().recorder().timeline().collections.back(); }

  /// The ids of the nodes that the collector has not reclaimed.
  std::set<int> live_nodes() {
    std::set<int> ids;
    heap().inspect(mutator(), [&](StoppedWorld& world) {
      heap().collector().verify(world);
      heap().collector().for_each_object(world, [&](ObjectRef object) {
        if (object.type() == header_of<Node>.type()) ids.insert(object.as<Node>()->id);
      });
    });
    return ids;
  }
  std::set<int> survivors() {
    collect();
    return live_nodes();
  }
  /// After one collection, as the runner measures leaks.
  Bytes unreclaimed_bytes() {
    mutator().collect(CollectionKind::full, true);
    Bytes total;
    heap().inspect(mutator(),
                   [&](StoppedWorld& world) { total = heap().collector().object_bytes(world); });
    return total;
  }

  /// Adds nodes with `payload` bytes each to `list` until the heap is full.
  void fill_heap(Local<Node>& list, Bytes payload = 16_KiB) {
    EXPECT_THROW(
        for (;
             ;) { list = make<Node>(mutator(), list, make_array<char>(mutator(), payload.count)); },
        OutOfMemory);
  }

  /// Waits in a safe region for what another thread will do.
  static void await(Thread& self, const std::function<bool()>& has_happened) {
    const SafeRegion region{self};
    while (!has_happened()) std::this_thread::sleep_for(100us);
  }
  void await(const std::function<bool()>& has_happened) { await(mutator(), has_happened); }

 private:
  std::optional<Heap> heap_;
  std::optional<M> mutator_;
  std::optional<Vm> vm_;
};

inline std::vector<CollectorType> collectors_where(bool (*applies)(const CollectorInfo&)) {
  std::vector<CollectorType> types = all_collector_types();
  std::erase_if(types, [&](const CollectorType& type) { return !applies(type.info); });
  return types;
}

inline std::string collector_name(const testing::TestParamInfo<CollectorType>& test) {
  std::string name = test.param.info.name;
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace gclab::runtime_test

/// Runs a suite on the collectors whose CollectorInfo, named `info`, meets the condition.
#define GCLAB_ON_COLLECTORS(suite, condition)                                                      \
  INSTANTIATE_TEST_SUITE_P(                                                                        \
      , suite, testing::ValuesIn(collectors_where([]([[maybe_unused]] const CollectorInfo& info) { \
        return condition;                                                                          \
      })),                                                                                         \
      collector_name)
