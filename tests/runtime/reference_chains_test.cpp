// Chains in which each reference is found only through the one before. A moving trace copies such a
// chain in one go if it lies together, and the reference processor must still see every link.

#include "tests/runtime/fixture.hpp"

namespace gclab::runtime_test {

class ReferenceChains : public HeapTest {
 protected:
  using Wrap = std::function<Ref<Object, M>(Handle<Node, M>)>;

  /// Nodes numbered from 0, each holding a reference that `wrap` has made to the one before.
  Ref<Node, M> chain(int depth, const Wrap& wrap) {
    auto last = hold(node(0));
    for (int id = 1; id <= depth; ++id) {
      const auto reference = hold(wrap(last));
      last = node(id);
      link(last, reference);
    }
    return last;
  }

  /// Runs `check(depth)` for chains round the tracing loop's own lengths, and for a long one. It
  /// collects with `collect_`, young and then full.
  void for_each_case(const std::function<void(int)>& check) {
    for (const int depth : {1, 2, 15, 16, 17, 31, 32, 33, 64, 65, 20'000}) {
      for (const CollectionKind kind : {CollectionKind::young, CollectionKind::full}) {
        SCOPED_TRACE("at depth " + std::to_string(depth));
        restart({.size = depth < 100 ? 1_MiB : 16_MiB, .gc_threads = 2});
        kind_ = kind;
        check(depth);
      }
    }
  }
  std::size_t count_survivors() {
    mutator().collect(kind_);
    return live_nodes().size();
  }

 private:
  CollectionKind kind_ = CollectionKind::full;
};
GCLAB_ON_COLLECTORS(ReferenceChains, info.traits.reclaims);

TEST_P(ReferenceChains, NestedEphemeronsLiveWhileTheirKeyDoes) {
  for_each_case([&](int depth) {
    const auto key = hold(make_array<char>(mutator(), 1));
    const auto last = hold(
        chain(depth, [&](Handle<Node, M> value) { return make_ephemeron(mutator(), key, value); }));
    EXPECT_EQ(count_survivors(), depth + 1U);
  });
}

TEST_P(ReferenceChains, NestedSoftReferencesStayInAnEmptyHeap) {
  for_each_case([&](int depth) {
    const auto last =
        hold(chain(depth, [&](Handle<Node, M> target) { return make_soft(mutator(), target); }));
    EXPECT_EQ(count_survivors(), depth + 1U);
  });
}

TEST_P(ReferenceChains, WeakReferencesBehindAFinalizableObjectStayForItsFinalizer) {
  for_each_case([&](int depth) {
    int seen = 0;
    const auto method = vm().finalizers().define([&](M& own, Finalized object) {
      for (Ref<Node, M> at{object.object()}; at; ++seen) {
        const auto weak = next_of<WeakReference<Node>>(at);
        at = weak ? referent_of(own, weak) : nullptr;
      }
    });
    {
      // The array keeps the chain whole until it is finished.
      const auto all = hold(make_array<Field<Node>>(mutator(), depth));
      const auto last = hold(chain(depth, [&](Handle<Node, M> target) {
        mutator().store(all, target->id, target);
        return make_weak(mutator(), target);
      }));
      vm().finalizers().attach(mutator(), last, method);
    }
    EXPECT_EQ(count_survivors(), depth + 1U);
    if (vm().finalizers().pending() == 0) collect_exactly_once();
    vm().finalizers().run_pending(mutator());
    EXPECT_EQ(seen, depth + 1);
  });
}

}  // namespace gclab::runtime_test
