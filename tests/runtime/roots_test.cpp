#include "tests/runtime/fixture.hpp"

namespace gclab::runtime_test {

class Roots : public HeapTest {
 protected:
  Ref<Class, M> system_class() {
    const auto loader = vm().classes().system_loader(mutator());
    return vm().classes().define(mutator(), loader, {.name = "Main", .statics = 3, .constants = 4});
  }
};
GCLAB_ON_COLLECTORS(Roots, info.traits.reclaims);

TEST_P(Roots, LocalLivesUntilItsScopeEnds) {
  {
    const auto local = hold(node(1));
    node(2);
    EXPECT_THAT(survivors(), ElementsAre(1));
    EXPECT_EQ(local->id, 1);
  }
  EXPECT_THAT(survivors(), IsEmpty());
}

TEST_P(Roots, StaticsAndConstantsOfASystemClassHoldTheirObjects) {
  for (const ClassMember member : {ClassMember::static_field, ClassMember::constant}) {
    const auto type = hold(system_class());
    Classes::store(mutator(), type, member, 2, node(1));
    EXPECT_THAT(survivors(), ElementsAre(1));
    EXPECT_EQ(Classes::load<Node>(mutator(), type, member, 2)->id, 1);
    Classes::store(mutator(), type, member, 2, nullptr);
    EXPECT_THAT(survivors(), IsEmpty());
  }
}

TEST_P(Roots, LocalHandleEndsWithItsNativeFrame) {
  {
    LocalFrame frame{mutator()};
    const LocalHandle<Node> kept = frame.add(node(1));
    frame.add(node(2)).reset(mutator());
    EXPECT_THAT(survivors(), ElementsAre(1));
    EXPECT_EQ(kept.get(mutator())->id, 1);
  }
  EXPECT_THAT(survivors(), IsEmpty());
}

TEST_P(Roots, GlobalHandleOutlivesTheThreadThatMadeIt) {
  std::optional<GlobalRoot<Node>> global;
  ManagedThread{mutator(), "maker", [&](M& own) { global.emplace(own, node(own, 1)); }}.join();
  EXPECT_THAT(survivors(), ElementsAre(1));
  EXPECT_EQ(global->get(mutator())->id, 1);
  global.reset();
  EXPECT_THAT(survivors(), IsEmpty());
}

TEST_P(Roots, ThreadObjectLivesAsLongAsItsThread) {
  std::atomic<bool> has_locals{false}, may_exit{false};
  vm();
  ManagedThread thread{mutator(), "worker", [&](M& own) {
                         {
                           const Root value{own, node(own, 1)};
                           own.store(vm().thread_object(own), &ThreadObject::locals, value);
                         }
                         has_locals = true;
                         await(own, [&] { return may_exit.load(); });
                       }};
  await([&] { return has_locals.load(); });
  EXPECT_THAT(survivors(), ElementsAre(1));
  may_exit = true;
  thread.join();
  EXPECT_THAT(survivors(), IsEmpty());
}

TEST_P(Roots, HeldMonitorKeepsItsObject) {
  {
    const Lock lock{mutator(), node(1)};
    EXPECT_THAT(survivors(), ElementsAre(1));
  }
  EXPECT_THAT(survivors(), IsEmpty());
}

TEST_P(Roots, PreallocatedErrorIsThereWhenTheHeapIsFull) {
  vm().out_of_memory_error(mutator());
  Local<Node> list{mutator()};
  fill_heap(list);
  fill_heap(list, 0_B);
  const auto message = mutator().load(vm().out_of_memory_error(mutator()), &Error::message);
  EXPECT_EQ(std::string_view(message->elements().data(), message->length), "out of memory");
}

TEST_P(Roots, EachCollectionCountsAndTimesThemByKind) {
  const auto type = hold(system_class());
  const auto object = hold(node(1));
  for (std::uint32_t i = 0; i < 3; ++i) {
    Classes::store(mutator(), type, ClassMember::static_field, i, object);
  }
  for (std::uint32_t i = 0; i < 4; ++i) {
    Classes::store(mutator(), type, ClassMember::constant, i, object);
  }
  LocalFrame frame{mutator()};
  for (int i = 0; i < 5; ++i) frame.add(object);
  std::vector<GlobalRoot<Node>> globals;
  while (globals.size() < 100) globals.emplace_back(mutator(), object);
  vm().thread_object(mutator());
  vm().out_of_memory_error(mutator());
  const Lock lock{mutator(), object};
  // A counting collector looks at the roots only while there is a reference to decide about.
  const WeakHandle<Node> weak{mutator(), object};

  collect();
  std::map<std::string_view, std::uint64_t> counts;
  for (std::size_t kind = 0; const RootScan& scan : last_collection().roots) {
    counts[root_kind_names[kind++]] = scan.count;
    EXPECT_GT(scan.time, 0ns);
  }
  EXPECT_EQ(counts, (decltype(counts){{"stack", 2},
                                      {"static", 3},
                                      {"constant", 4},
                                      {"jni-local", 5},
                                      {"jni-global", 100},
                                      {"thread", 1},
                                      {"monitor", 1},
                                      {"vm", 2}}));
}

TEST_P(Roots, TablesShrinkWhenTheirRootsAreGone) {
  const auto object = hold(node(1));
  std::vector<GlobalRoot<Node>> globals;
  while (globals.size() < 10'000) globals.emplace_back(mutator(), object);
  std::swap(globals.front(), globals[5'000]);
  globals.erase(globals.begin() + 1, globals.end());
  collect();
  EXPECT_LT(heap().roots(RootKind::jni_global).capacity(), 100U);
  while (globals.size() < 200) globals.emplace_back(mutator(), node(2));
  collect();
  EXPECT_EQ(globals.front().get(mutator())->id, 1);
}

TEST_P(Roots, UnusedVmAllocatesNothingAndStartsNoThread) {
  const std::size_t threads = heap().recorder().timeline().threads.size();
  vm(Finalization::on_thread);
  EXPECT_EQ(unreclaimed_bytes(), 0_B);
  EXPECT_EQ(heap().recorder().allocated(), 0_B);
  EXPECT_EQ(heap().recorder().timeline().threads.size(), threads);
  EXPECT_THAT(last_collection().phases,
              testing::Not(Contains(testing::Field(&Phase::name, "references"))));
}

TEST_P(Roots, VmLeavesNothingBehind) {
  {
    const auto type = hold(system_class());
    Classes::store(mutator(), type, ClassMember::static_field, 0, node(1));
  }
  vm().thread_object(mutator());
  vm().out_of_memory_error(mutator());
  EXPECT_GT(unreclaimed_bytes(), 0_B);
  end_vm();
  EXPECT_EQ(unreclaimed_bytes(), 0_B);
}

}  // namespace gclab::runtime_test
