#include "tests/runtime/fixture.hpp"

namespace gclab::runtime_test {

class ReferenceObjects : public HeapTest {};
GCLAB_ON_COLLECTORS(ReferenceObjects, info.traits.reclaims);

TEST_P(ReferenceObjects, AllStayWhileTheReferentIsStronglyReachable) {
  const auto target = hold(node(1));
  const auto soft = hold(make_soft(mutator(), target));
  const auto weak = hold(make_weak(mutator(), target));
  const auto phantom = hold(make_phantom(mutator(), target));
  const WeakHandle<Node> handle{mutator(), target};
  mutator().collect(CollectionKind::full, true);
  EXPECT_TRUE(referent_of(mutator(), soft) == target);
  EXPECT_TRUE(referent_of(mutator(), weak) == target);
  EXPECT_TRUE(handle.get(mutator()) == target);
  EXPECT_FALSE(is_cleared(phantom));
}

TEST_P(ReferenceObjects, WeakPhantomAndJniWeakAreClearedWhenTheReferentDies) {
  auto target = hold(node(1));
  const auto weak = hold(make_weak(mutator(), target));
  const auto phantom = hold(make_phantom(mutator(), target));
  const WeakHandle<Node> handle{mutator(), target};
  target = nullptr;
  EXPECT_THAT(survivors(), IsEmpty());
  EXPECT_TRUE(is_cleared(weak));
  EXPECT_TRUE(is_cleared(phantom));
  EXPECT_TRUE(handle.is_cleared());
}

TEST_P(ReferenceObjects, TraceGoesThroughKeptSoftReferences) {
  auto target = hold(node(1));
  link(target, node(2));
  const auto soft = hold(make_soft(mutator(), target));
  target = nullptr;
  EXPECT_THAT(survivors(), ElementsAre(1, 2));
  mutator().collect(CollectionKind::full, true);
  EXPECT_TRUE(is_cleared(soft));
  EXPECT_THAT(live_nodes(), IsEmpty());
}

TEST_P(ReferenceObjects, UnreachableSoftReferenceKeepsNothing) {
  make_soft(mutator(), node(1));
  EXPECT_THAT(survivors(), IsEmpty());
}

TEST_P(ReferenceObjects, WeakReferenceToASoftlyHeldObjectStays) {
  const auto soft = hold(make_soft(mutator(), node(1)));
  const auto weak = hold(make_weak(mutator(), referent_of(mutator(), soft)));
  collect();
  ASSERT_FALSE(is_cleared(weak));
  EXPECT_EQ(referent_of(mutator(), weak)->id, 1);
}

TEST_P(ReferenceObjects, EverySoftReferenceIsClearedBeforeOutOfMemory) {
  const auto cache = hold(make_array<Field<SoftReference<Node>>>(mutator(), 100));
  for (int i = 0; i < 100; ++i) mutator().store(cache, i, make_soft(mutator(), node(i)));
  Local<Node> list{mutator()};
  fill_heap(list);
  for (int i = 0; i < 100; ++i) EXPECT_TRUE(is_cleared(mutator().load(cache, i)));
}

TEST_P(ReferenceObjects, SoftCacheMayBeManyTimesTheHeap) {
  const auto cache = hold(make_array<Field<SoftReference<Array<char>>>>(mutator(), 200));
  for (int i = 0; i < 200; ++i) {
    mutator().store(cache, i, make_soft(mutator(), make_array<char>(mutator(), 100'000)));
  }
  EXPECT_TRUE(is_cleared(mutator().load(cache, 0)));
}

TEST_P(ReferenceObjects, OneFirstReachedThroughASoftReferentIsStillProcessed) {
  const auto kept = hold(node(1));
  auto holder = hold(node(2));
  mutator().store(holder, &Node::other, make_weak(mutator(), kept));
  link(holder, make_weak(mutator(), node(3)));
  const auto outer = hold(make_soft(mutator(), make_soft(mutator(), holder)));
  holder = nullptr;
  collect_exactly_once();
  EXPECT_THAT(live_nodes(), ElementsAre(1, 2));
  holder = referent_of(mutator(), referent_of(mutator(), outer));
  EXPECT_TRUE(is_cleared(next_of<Reference>(holder)));
  const Ref<WeakReference<Node>, M> to_kept{mutator().load(holder, &Node::other).object()};
  EXPECT_TRUE(referent_of(mutator(), to_kept) == kept);
}

TEST_P(ReferenceObjects, ClearedOnesAreQueuedOnce) {
  const auto queue = hold(make<ReferenceQueue>(mutator()));
  const auto kept = hold(node(1));
  const auto intact = hold(make_weak(mutator(), kept, queue));
  const auto soft = hold(make_soft(mutator(), node(2), queue));
  const auto weak = hold(make_weak(mutator(), node(3), queue));
  const auto phantom = hold(make_phantom(mutator(), node(4), queue));
  for (int i = 0; i < 2; ++i) mutator().collect(CollectionKind::full, true);
  std::vector<ObjectRef> queued;
  while (const auto reference = poll_queue(mutator(), queue)) queued.push_back(reference.object());
  EXPECT_THAT(queued,
              testing::UnorderedElementsAre(soft.object(), weak.object(), phantom.object()));
}

TEST_P(ReferenceObjects, OneThatIsUnreachableOrClearedByTheProgramIsNotQueued) {
  const auto queue = hold(make<ReferenceQueue>(mutator()));
  make_weak(mutator(), node(1), queue);
  const auto cleared = hold(make_soft(mutator(), node(2), queue));
  clear_reference(mutator(), cleared);
  EXPECT_THAT(survivors(), IsEmpty());
  EXPECT_FALSE(remove_from_queue(mutator(), queue, 1ms));
}

TEST_P(ReferenceObjects, DeadQueueIsNoLeak) {
  {
    const auto queue = hold(make<ReferenceQueue>(mutator()));
    const auto queued = hold(make_weak(mutator(), node(1), queue));
    collect();
    make_phantom(mutator(), node(2), queue);
  }
  EXPECT_EQ(unreclaimed_bytes(), 0_B);
}

TEST_P(ReferenceObjects, ThreadsThatWaitOnAQueueGetEachReferenceOnce) {
  struct Numbered : WeakReference<Node> {
    int number;
  };
  constexpr int each = 300, takers = 3;
  const GlobalRoot<ReferenceQueue> queue{mutator(), make<ReferenceQueue>(mutator())};
  std::array<std::atomic<int>, each * takers> times_taken{};
  std::vector<ManagedThread> threads;
  while (threads.size() < takers) {
    threads.emplace_back(mutator(), "taker", [&](M& own) {
      for (int i = 0; i < each; ++i)
        ++times_taken[remove_from_queue<Numbered>(own, queue.get(own))->number];
    });
  }
  const auto all = hold(make_array<Field<Numbered>>(mutator(), times_taken.size()));
  for (int i = 0; i < each * takers; ++i) {
    const auto target = node(i);
    const auto reference = make_reference<Numbered>(mutator(), target, queue.get(mutator()));
    reference->number = i;
    mutator().store(all, i, reference);
    if (i % 100 == 99) collect();
  }
  threads.clear();
  EXPECT_EQ(std::count(times_taken.begin(), times_taken.end(), 1), each * takers);
}

TEST_P(ReferenceObjects, ReferentThatIsReadWhileAnotherThreadCollectsStaysAlive) {
  std::atomic<bool> done{false};
  const ManagedThread collector{mutator(), "collector", [&](M& own) {
                                  for (int i = 0; i < 50; ++i) own.collect();
                                  done = true;
                                }};
  for (int id = 1; !done; ++id) {
    const auto weak = hold(make_weak(mutator(), node(id)));
    mutator().poll();
    const auto read = hold(referent_of(mutator(), weak));
    mutator().sleep(10us);
    ASSERT_TRUE(referent_of(mutator(), weak) == read);
    ASSERT_TRUE(!read || read->id == id);
  }
}

class Ephemerons : public HeapTest {
 protected:
  using Link = Ephemeron<Node, Node>;
  enum class Order : std::uint8_t { forwards, backwards };

  /// Each value is the key of the next. Only `first` is held; the order is that of their making.
  Ref<RefArray<Link>, M> chain(Handle<Node, M> first, int length, Order order) {
    const auto keys = hold(make_array<Field<Node>>(mutator(), length + 1));
    mutator().store(keys, 0, first);
    for (int i = 1; i <= length; ++i) mutator().store(keys, i, node(i));
    const auto links = hold(make_array<Field<Link>>(mutator(), length));
    for (int step = 0; step < length; ++step) {
      const int i = order == Order::forwards ? step : length - 1 - step;
      mutator().store(
          links, i,
          make_ephemeron(mutator(), mutator().load(keys, i), mutator().load(keys, i + 1)));
    }
    return links;
  }
};
GCLAB_ON_COLLECTORS(Ephemerons, info.traits.reclaims);

TEST_P(Ephemerons, ValueLivesOnlyWhileTheKeyIsOtherwiseReachable) {
  auto key = hold(node(1));
  const auto ephemeron = hold(make_ephemeron(mutator(), key, node(2)));
  EXPECT_THAT(survivors(), ElementsAre(1, 2));
  EXPECT_EQ(value_of(mutator(), ephemeron)->id, 2);
  key = nullptr;
  EXPECT_THAT(survivors(), IsEmpty());
  EXPECT_TRUE(is_cleared(ephemeron));
  EXPECT_FALSE(value_of(mutator(), ephemeron));
}

TEST_P(Ephemerons, UnreachableOneKeepsNoValue) {
  const auto key = hold(node(1));
  make_ephemeron(mutator(), key, node(2));
  EXPECT_THAT(survivors(), ElementsAre(1));
}

TEST_P(Ephemerons, ValueThatRefersToItsOwnKeyDiesWithIt) {
  auto key = hold(node(1));
  const auto ephemeron = hold(make_ephemeron(mutator(), key, make<Node>(mutator(), key)));
  key = nullptr;
  EXPECT_THAT(survivors(), IsEmpty());
}

TEST_P(Ephemerons, ChainLivesAndDiesWithItsFirstKey) {
  for (const Order order : {Order::forwards, Order::backwards}) {
    auto first = hold(node(0));
    const auto links = hold(chain(first, 2'000, order));
    EXPECT_EQ(survivors().size(), 2'001U);
    EXPECT_EQ(value_of(mutator(), mutator().load(links, 1'999))->id, 2'000);
    first = nullptr;
    EXPECT_THAT(survivors(), IsEmpty());
  }
}

/// Marks in a table of its own, and counts what the reference processor asks of it.
class CountingTracer final : public StoppedTracer {
 public:
  explicit CountingTracer(Range heap) : heap_(heap), marks_(heap.size() / object_alignment) {}

  void reach(std::span<Slot> slots) override {
    for (const Slot& slot : slots) mark(slot.get());
  }
  void close() override {
    close_observed([](ObjectRef /*reached*/) {});
  }
  void close_observed(const std::function<void(ObjectRef)>& on_reached) override {
    ++steps;
    while (!gray_.empty()) {
      const ObjectRef object = gray_.back();
      gray_.pop_back();
      object.for_each_slot([&](const Slot& slot) {
        if (mark(slot.get())) on_reached(slot.get());
      });
    }
  }
  ObjectRef survivor(ObjectRef object) const override {
    ++steps;
    return marks_[index_of(object)] != 0 ? object : ObjectRef{};
  }

  mutable std::uint64_t steps = 0;

 private:
  std::size_t index_of(ObjectRef object) const {
    return (object.address() - heap_.begin) / object_alignment;
  }
  bool mark(ObjectRef object) {
    if (!object || survivor(object)) return false;
    marks_[index_of(object)] = 1;
    gray_.push_back(object);
    return true;
  }

  Range heap_;
  std::vector<char> marks_;
  std::vector<ObjectRef> gray_;
};

/// All collectors share the processor, so one heap that nothing else collects will do.
class EphemeronWork : public Ephemerons {};
GCLAB_ON_COLLECTORS(EphemeronWork, !info.traits.reclaims);

TEST_P(EphemeronWork, IsLinearInTheLengthOfAChainInEitherOrder) {
  constexpr int length = 100'000;
  for (const Order order : {Order::forwards, Order::backwards}) {
    restart({.size = 16_MiB});
    const auto first = hold(node(0));
    const auto links = hold(chain(first, length, order));
    CountingTracer tracer{heap().memory().whole()};
    heap().inspect(mutator(), [&](StoppedWorld& world) { world.trace_from_roots(tracer); });
    EXPECT_FALSE(is_cleared(mutator().load(links, length - 1)));
    EXPECT_GT(tracer.steps, 1U * length);
    EXPECT_LT(tracer.steps, 40U * length);
  }
}

}  // namespace gclab::runtime_test
