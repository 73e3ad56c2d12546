#include "tests/runtime/fixture.hpp"

namespace gclab::runtime_test {

class InlineFinalizers : public HeapTest {
 protected:
  ~InlineFinalizers() override { end_vm(); }

  Finalizers& finalizers() { return vm().finalizers(); }
  std::size_t finalize() { return finalizers().run_pending(mutator()); }

  Ref<Node, M> finalizable(int id, Finalizer finalizer) {
    const auto object = hold(node(id));
    finalizers().attach(mutator(), object, finalizers().define(std::move(finalizer)));
    return object;
  }
  Ref<Node, M> finalizable(int id) {
    return finalizable(id, [this](M& /*own*/, Finalized object) { note(object); });
  }
  /// Its finalizer stores it in `saved`.
  Ref<Node, M> resurrecting(int id) {
    return finalizable(id, [this](M& own, Finalized object) {
      note(object);
      saved.set(own, Ref<Node, M>{object.object()});
    });
  }
  void note(Finalized object) { finalized.insert(object.object().as<Node>()->id); }

  std::multiset<int> finalized;
  GlobalRoot<Node> saved{mutator()};
};
GCLAB_ON_COLLECTORS(InlineFinalizers, info.traits.reclaims);

TEST_P(InlineFinalizers, ReachableObjectIsNotFinalized) {
  const auto strong = hold(finalizable(1));
  const auto soft = hold(make_soft(mutator(), finalizable(2)));
  collect();
  EXPECT_EQ(finalize(), 0U);
}

TEST_P(InlineFinalizers, ObjectAndItsChildrenStayUntilTheFinalizerHasRun) {
  finalizable(1);
  {
    const auto parent = hold(finalizable(2));
    link(parent, node(3));
  }
  EXPECT_THAT(survivors(), ElementsAre(1, 2, 3));
  EXPECT_THAT(survivors(), ElementsAre(1, 2, 3));
  EXPECT_EQ(finalizers().pending(), 2U);
  EXPECT_EQ(finalize(), 2U);
  EXPECT_THAT(survivors(), IsEmpty());
}

TEST_P(InlineFinalizers, AllAreSelectedBeforeAnyIsTracedFrom) {
  {
    auto list = hold(finalizable(1));
    for (int id = 2; id <= 3; ++id) {
      const auto head = hold(finalizable(id));
      link(head, list);
      list = head;
    }
    link(hold(next_of(next_of(list))), list);
  }
  collect_exactly_once();
  finalize();
  EXPECT_THAT(finalized, ElementsAre(1, 2, 3));
}

TEST_P(InlineFinalizers, RunAtMostOnceEvenAfterResurrection) {
  resurrecting(1);
  collect();
  finalize();
  EXPECT_THAT(survivors(), ElementsAre(1));
  saved.set(mutator(), nullptr);
  EXPECT_THAT(survivors(), IsEmpty());
  finalize();
  EXPECT_THAT(finalized, ElementsAre(1));
}

TEST_P(InlineFinalizers, WeakReferencesToAResurrectedObjectAndItsChildAreCleared) {
  auto hero = hold(resurrecting(1));
  link(hero, node(2));
  const auto to_hero = hold(make_weak(mutator(), hero));
  const auto to_child = hold(make_weak(mutator(), next_of(hero)));
  hero = nullptr;
  collect();
  EXPECT_TRUE(is_cleared(to_hero));
  EXPECT_TRUE(is_cleared(to_child));
  finalize();
  EXPECT_THAT(survivors(), ElementsAre(1, 2));
}

TEST_P(InlineFinalizers, PhantomAndJniWeakReferencesStayUntilTheObjectIsGoneForGood) {
  const auto queue = hold(make<ReferenceQueue>(mutator()));
  auto hero = hold(resurrecting(1));
  const auto phantom = hold(make_phantom(mutator(), hero, queue));
  const WeakHandle<Node> handle{mutator(), hero};
  hero = nullptr;
  collect();
  finalize();
  collect();
  EXPECT_FALSE(is_cleared(phantom));
  EXPECT_FALSE(poll_queue(mutator(), queue));
  EXPECT_TRUE(handle.get(mutator()) == saved.get(mutator()));

  saved.set(mutator(), nullptr);
  collect();
  EXPECT_TRUE(handle.is_cleared());
  EXPECT_TRUE(poll_queue(mutator(), queue) == phantom);
}

TEST_P(InlineFinalizers, WeakReferenceHeldOnlyByAFinalizableObjectLastsOneCollection) {
  {
    const auto holder = hold(resurrecting(1));
    link(holder, make_weak(mutator(), node(2)));
  }
  collect_exactly_once();
  finalize();
  const auto weak = hold(next_of<WeakReference<Node>>(saved.get(mutator())));
  ASSERT_FALSE(is_cleared(weak));
  EXPECT_EQ(referent_of(mutator(), weak)->id, 2);
  collect_exactly_once();
  EXPECT_TRUE(is_cleared(weak));
  EXPECT_THAT(live_nodes(), ElementsAre(1));
}

TEST_P(InlineFinalizers, PhantomReferenceFirstReachedFromAFinalizableObjectIsStillProcessed) {
  {
    const auto holder = hold(resurrecting(1));
    link(holder, make_phantom(mutator(), node(2)));
  }
  collect_exactly_once();
  finalize();
  EXPECT_TRUE(is_cleared(next_of<Reference>(saved.get(mutator()))));
  EXPECT_THAT(live_nodes(), ElementsAre(1));
}

TEST_P(InlineFinalizers, ResurrectionSparesNoUnrelatedGarbage) {
  resurrecting(1);
  finalizable(2);
  node(3);
  EXPECT_THAT(survivors(), ElementsAre(1, 2));
  finalize();
  EXPECT_THAT(survivors(), ElementsAre(1));
}

TEST_P(InlineFinalizers, FinalizerThatAsksForFinalizersDoesNotNest) {
  for (int id = 1; id <= 2; ++id) {
    finalizable(
        id, [&](M& own, Finalized /*object*/) { EXPECT_EQ(finalizers().run_pending(own), 0U); });
  }
  collect();
  EXPECT_EQ(finalize(), 2U);
}

TEST_P(InlineFinalizers, BacklogAndUnselectedObjectsAreNoLeakOnceTheVmEnds) {
  finalizable(1);
  collect();
  finalizable(2);
  end_vm();
  EXPECT_EQ(unreclaimed_bytes(), 0_B);
  EXPECT_THAT(finalized, IsEmpty());
  EXPECT_EQ(finalizers().pending(), 0U);
}

class FinalizerThread : public HeapTest {
 protected:
  Finalizers& finalizers() { return vm(Finalization::on_thread).finalizers(); }

  /// Only the small node is finalizable; it keeps `payload` bytes waiting with it.
  void drop_finalizable(M& own, Finalizers::Method method, Bytes payload = {}) {
    finalizers().attach(own, make<Node>(own, make_array<char>(own, payload.count)), method);
  }
  void collect_and_finalize() {
    collect();
    finalizers().await_pending(mutator());
  }
};
GCLAB_ON_COLLECTORS(FinalizerThread, info.traits.reclaims);

TEST_P(FinalizerThread, RunsThemUnasked) {
  std::string thread;
  drop_finalizable(mutator(), finalizers().define([&](M& own, Finalized) { thread = own.name(); }));
  collect_and_finalize();
  EXPECT_EQ(thread, "finalizer");
}

TEST_P(FinalizerThread, FinalizerMayAllocateMakeReferencesCollectAndBlock) {
  const GlobalRoot<Node> shared{mutator(), node(1)};
  std::atomic<int> started{0}, finished{0};
  const auto method = finalizers().define([&](M& own, Finalized object) {
    ++started;
    const Root to_self{own, make_weak(own, object)};
    const Root to_garbage{own, make_weak(own, node(own, 2))};
    own.collect();
    const Lock lock{own, shared.get(own)};
    finalizers().await_pending(own);
    if (referent_of(own, to_self) == object && is_cleared(to_garbage)) ++finished;
  });
  {
    const Lock lock{mutator(), shared.get(mutator())};
    for (int i = 0; i < 3; ++i) drop_finalizable(mutator(), method);
    collect();
    await([&] { return started > 0; });
    collect();
    EXPECT_EQ(finished, 0);
  }
  finalizers().await_pending(mutator());
  EXPECT_EQ(finished, 3);
}

TEST_P(FinalizerThread, ProgramThatOutrunsItIsNotOutOfMemory) {
  std::atomic<int> finished{0};
  const auto slow = finalizers().define([&](M& own, Finalized) {
    own.sleep(200us);
    ++finished;
  });
  const auto produce = [&](M& own) {
    for (int i = 0; i < 100; ++i) drop_finalizable(own, slow, 100_KiB);
  };
  ManagedThread other{mutator(), "other", produce};
  produce(mutator());
  other.join();
  collect_and_finalize();
  EXPECT_EQ(finished, 200);
}

TEST_P(FinalizerThread, FinalizerThatAllocatesFindsRoomBesideTheBacklog) {
  std::atomic<int> finished{0};
  const auto method = finalizers().define([&](M& own, Finalized) {
    make_array<char>(own, 50'000);
    ++finished;
  });
  for (int i = 0; i < 300; ++i) {
    finalizers().attach(mutator(), make_array<char>(mutator(), 40'000), method);
  }
  collect_and_finalize();
  EXPECT_EQ(finished, 300);
}

TEST_P(FinalizerThread, BlockedFinalizerLeadsToOutOfMemoryAndNotToDeadlock) {
  restart({.size = 4_MiB, .finalizer_patience = 10ms});
  const GlobalRoot<Node> shared{mutator(), node(1)};
  const auto method = finalizers().define([&](M& own, Finalized) {
    const Lock lock{own, shared.get(own)};
  });
  {
    const Lock lock{mutator(), shared.get(mutator())};
    EXPECT_THROW(for (;;) drop_finalizable(mutator(), method, 100_KiB), OutOfMemory);
  }
  collect_and_finalize();
  EXPECT_NO_THROW(make_array<char>(mutator(), 1'000'000));
  end_vm();
}

TEST_P(FinalizerThread, FinalizersThatRenewThemselvesDoNotPutOffOutOfMemory) {
  Finalizers::Method again = nullptr;
  again = finalizers().define(
      [&](M& own, Finalized object) { finalizers().attach(own, object, again); });
  drop_finalizable(mutator(), again);
  const auto kept = hold(make_array<char>(mutator(), 1'500'000));
  EXPECT_THROW(make_array<char>(mutator(), 3'000'000), OutOfMemory);
  finalizers().await_pending(mutator());
  end_vm();
}

TEST_P(FinalizerThread, ExceptionCancelsTheRunAndTheThreadGoesOnAfterRecovery) {
  std::atomic<int> calls{0};
  const auto method = finalizers().define([&](M& /*own*/, Finalized) {
    if (++calls == 1) throw std::runtime_error{"first"};
  });
  drop_finalizable(mutator(), method);
  collect_exactly_once();
  EXPECT_THROW(mutator().sleep(1h), Cancelled);
  EXPECT_THROW(std::rethrow_exception(heap().recover()), std::runtime_error);
  drop_finalizable(mutator(), method);
  collect_and_finalize();
  EXPECT_EQ(calls, 2);
}

}  // namespace gclab::runtime_test
