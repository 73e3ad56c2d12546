#include "tests/runtime/fixture.hpp"

namespace gclab::runtime_test {

class Unloading : public HeapTest {
 protected:
  Classes& classes() { return vm().classes(); }

  /// A class of a new loader, with node 1 as a static and node 2 as a constant.
  Ref<Class, M> plugin() {
    const auto loader = hold(classes().make_loader(mutator()));
    const auto type = hold(classes().define(
        mutator(), loader, {.name = "Plugin", .statics = 1, .constants = 1, .metadata = 3_KiB}));
    Classes::store(mutator(), type, ClassMember::static_field, 0, node(1));
    Classes::store(mutator(), type, ClassMember::constant, 0, node(2));
    return type;
  }
};
GCLAB_ON_COLLECTORS(Unloading, info.traits.reclaims);

TEST_P(Unloading, ClassOfTheSystemLoaderNeverDies) {
  classes().define(mutator(), classes().system_loader(mutator()), {.name = "Main"});
  collect();
  const auto loader = classes().system_loader(mutator());
  EXPECT_TRUE(classes().find(mutator(), loader, "Main"));
  EXPECT_EQ(last_collection().metaspace_after, 1_KiB);
}

TEST_P(Unloading, InstanceKeepsItsClassLoaderSiblingsAndStatics) {
  const auto instance = hold(make_instance(mutator(), Shape{0, 0_B}, plugin()));
  const auto loader = [&] {
    return mutator().load(mutator().load(instance, &Instance::type), &Class::loader);
  };
  classes().define(mutator(), loader(), {.name = "Sibling"});
  EXPECT_THAT(survivors(), ElementsAre(1, 2));
  EXPECT_TRUE(classes().find(mutator(), loader(), "Sibling"));
  EXPECT_EQ(vm().metaspace(), 4_KiB);
}

TEST_P(Unloading, LoaderAloneKeepsItsClassesAndTheirStatics) {
  const auto loader = hold(mutator().load(plugin(), &Class::loader));
  EXPECT_THAT(survivors(), ElementsAre(1, 2));
  const auto type = classes().find(mutator(), loader, "Plugin");
  EXPECT_EQ(Classes::load<Node>(mutator(), type, ClassMember::constant, 0)->id, 2);
}

TEST_P(Unloading, FullCollectionUnloadsThemTogetherAndMetaspaceShrinks) {
  const WeakHandle<Loader> loader{mutator(), mutator().load(plugin(), &Class::loader)};
  collect();
  EXPECT_TRUE(loader.is_cleared());
  EXPECT_EQ(classes().loaded(), 0U);
  EXPECT_EQ(last_collection().metaspace_before, 3_KiB);
  EXPECT_EQ(last_collection().metaspace_after, 0_B);
  // A loader and its class are a cycle.
  EXPECT_EQ(live_nodes().empty(), heap().traits().reclaims_cycles);
}

TEST_P(Unloading, EachLoaderHasItsOwnNames) {
  const auto first = hold(plugin());
  const auto second = hold(plugin());
  EXPECT_FALSE(first == second);
  const auto loader = hold(mutator().load(first, &Class::loader));
  EXPECT_TRUE(classes().define(mutator(), loader, {.name = "Plugin"}) == first);
  EXPECT_FALSE(classes().find(mutator(), loader, "Absent"));
  EXPECT_EQ(vm().metaspace(), 6_KiB);
}

TEST_P(Unloading, ExtendedClassKeepsTheStaticsThatItHad) {
  const auto type = hold(plugin());
  classes().extend(mutator(), type, ClassMember::static_field, 100'000);
  Classes::store(mutator(), type, ClassMember::static_field, 99'999, node(3));
  EXPECT_THAT(survivors(), ElementsAre(1, 2, 3));
}

TEST_P(Unloading, InternedStringIsOneObjectWhileItIsInUse) {
  const auto kept = hold(vm().intern(mutator(), "kept"));
  for (int i = 0; i < 5'000; ++i) vm().intern(mutator(), std::to_string(i));
  collect();
  EXPECT_TRUE(vm().intern(mutator(), "kept") == kept);
  EXPECT_EQ(vm().strings().size(), 1U);
  EXPECT_LT(heap().references().dictionary().capacity(), 100U);
}

TEST_P(Unloading, ThreadsThatDefineTheSameClassGetOne) {
  const GlobalRoot<Loader> loader{mutator(), classes().make_loader(mutator())};
  const auto define_all = [&](M& own) {
    for (int i = 0; i < 500; ++i) {
      classes().define(own, loader.get(own), {.name = std::to_string(i), .statics = 1});
    }
  };
  ManagedThread other{mutator(), "other", define_all};
  define_all(mutator());
  other.join();
  collect();
  int listed = 0;
  for (auto type = mutator().load(loader.get(mutator()), &Loader::classes); type; ++listed) {
    type = mutator().load(type, &Class::next);
  }
  EXPECT_EQ(listed, 500);
  EXPECT_EQ(classes().loaded(), 500U);
}

class YoungCollection : public Unloading {};
GCLAB_ON_COLLECTORS(YoungCollection, info.traits.generational);

TEST_P(YoungCollection, HoldsTheClassDictionaryAndTheStringTableStrongly) {
  plugin();
  vm().strings().intern(mutator(), "three", node(3).object());
  collect_young();
  EXPECT_THAT(live_nodes(), ElementsAre(1, 2, 3));
  EXPECT_EQ(last_collection().metaspace_after, 3_KiB);
  EXPECT_THAT(survivors(), IsEmpty());
}

TEST_P(YoungCollection, KeepsWhatADeadOldObjectPointsTo) {
  {
    const auto old = hold(node(1));
    collect();
    link(old, node(2));
  }
  collect_young();
  EXPECT_THAT(live_nodes(), ElementsAre(1, 2));
  EXPECT_THAT(survivors(), IsEmpty());
}

TEST_P(YoungCollection, DecidesOnlyAboutYoungReferents) {
  auto old = hold(node(1));
  collect();
  const auto to_old = hold(make_weak(mutator(), old));
  const auto to_young = hold(make_weak(mutator(), node(2)));
  old = nullptr;
  collect_young();
  EXPECT_FALSE(is_cleared(to_old));
  EXPECT_TRUE(is_cleared(to_young));
  collect();
  EXPECT_TRUE(is_cleared(to_old));
}

TEST_P(YoungCollection, FollowsAReferentUntilItIsPromoted) {
  const auto target = hold(node(1));
  const auto weak = hold(make_weak(mutator(), target));
  for (int i = 0; i < 20; ++i) {
    collect_young();
    ASSERT_TRUE(referent_of(mutator(), weak) == target);
  }
}

class Shapes : public HeapTest {};
GCLAB_ON_COLLECTORS(Shapes, info.traits.reclaims);

TEST_P(Shapes, FieldsAreTracedAndThePayloadIsNot) {
  const auto object = hold(make_instance(mutator(), Shape{3, 20_B}));
  Shape::store(mutator(), object, 2, node(1));
  std::ranges::fill(Shape::payload(object.object()), std::byte{0xff});
  EXPECT_THAT(survivors(), ElementsAre(1));
  EXPECT_EQ(Shape::load(mutator(), object, 2).object().as<Node>()->id, 1);
  EXPECT_EQ(Shape::payload(object.object()).size(), 24U);
}

TEST(Shape, EqualArgumentsShareATypeAndHugeOnesAreRefused) {
  EXPECT_EQ(Shape(2, 8_B).type(), Shape(2, 8_B).type());
  EXPECT_NE(Shape(1, 8_B).type(), Shape(2, 8_B).type());
  EXPECT_THROW(Shape(0, 4_GiB), InputError);
  EXPECT_THROW(Shape(std::uint64_t{1} << 62, 0_B), InputError);
}

}  // namespace gclab::runtime_test
