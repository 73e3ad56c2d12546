#include "tests/runtime/fixture.hpp"

namespace gclab::runtime_test {

class HotSpotGenerations : public HeapTest {
 protected:
  /// Eden 8192K, survivors 1024K and old 10240K, unless the options say otherwise.
  void configure(Assignments options = {}) {
    options.emplace("young", "10M");
    restart({.size = 20_MiB, .options = std::move(options)});
  }
  /// Eden, one survivor and old, in KiB.
  std::vector<std::uint64_t> capacities(Bytes heap_size, Assignments options) {
    std::vector<std::uint64_t> sizes;
    const Heap other{GetParam(), {.size = heap_size, .options = std::move(options)}};
    for (const SpaceUsage& space : other.collector().usage())
      sizes.push_back(space.capacity / 1_KiB);
    return sizes;
  }
  Ref<Array<char>, M> block(Bytes size) { return make_array<char>(mutator(), size.count - 16); }
  /// Of blocks of 8 KiB.
  Ref<RefArray<Array<char>>, M> blocks(Bytes total) {
    const auto all = hold(make_array<Field<Array<char>>>(mutator(), total / 8_KiB));
    for (std::uint32_t i = 0; i < all->length; ++i) {
      const auto made = block(8_KiB);
      (*made)[0] = static_cast<char>(i);
      mutator().store(all, i, made);
    }
    return all;
  }
  std::string space_of(const Pointer auto& object) {
    return heap().collector().space_of(object.object());
  }
  Bytes used(std::string_view space) {
    const auto spaces = heap().collector().usage();
    return std::ranges::find(spaces, space, &SpaceUsage::name)->used;
  }
  std::vector<CollectionKind> pause_kinds() {
    std::vector<CollectionKind> kinds;
    for (const Pause& pause : heap().recorder().timeline().pauses) kinds.push_back(pause.kind);
    return kinds;
  }
};
GCLAB_ON_COLLECTORS(HotSpotGenerations, info.name == "generational");

TEST_P(HotSpotGenerations, GeometryIsHotSpots) {
  EXPECT_THAT(capacities(20_MiB, {{"young", "10M"}}), ElementsAre(8192, 1024, 10240));
  EXPECT_THAT(capacities(1_GiB, {}), ElementsAre(279616, 34944, 699072));
}

TEST_P(HotSpotGenerations, RatiosDivideTheHeapAndRoundDownTo64K) {
  EXPECT_THAT(capacities(40_MiB, {{"new-ratio", "3"}}), ElementsAre(8192, 1024, 30720));
  EXPECT_THAT(capacities(20_MiB, {{"young", "10M"}, {"survivor-ratio", "1"}}),
              ElementsAre(3456, 3392, 10240));
}

TEST_P(HotSpotGenerations, BadOptionsAreRefused) {
  EXPECT_THROW(capacities(20_MiB, {{"young", "20M"}}), InputError);
  EXPECT_THROW(capacities(20_MiB, {{"tenuring-threshold", "16"}}), InputError);
  EXPECT_THROW(capacities(20_MiB, {{"new-ratio", "0"}}), InputError);
}

TEST_P(HotSpotGenerations, SideTablesComeOutOfTheOldGeneration) {
  configure({{"pretenure-size", "1K"}});
  std::vector<GlobalRoot<Object>> kept;
  while (heap().collections() == 0) kept.emplace_back(mutator(), block(64_KiB));
  EXPECT_GT(kept.size(), 9_MiB / 64_KiB);
  EXPECT_LT(kept.size(), 10_MiB / 64_KiB);
}

TEST_P(HotSpotGenerations, ObjectIsPromotedInTheCollectionAfterItReachesTheThreshold) {
  for (const int threshold : {15, 3, 0}) {
    configure(threshold == 15 ? Assignments{}
                              : Assignments{{"tenuring-threshold", std::to_string(threshold)}});
    const auto elder = hold(node(1));
    EXPECT_EQ(space_of(elder), "eden");
    for (int age = 1; age <= threshold; ++age) {
      collect_young();
      EXPECT_EQ(space_of(elder), "survivor");
      EXPECT_EQ(heap().collector().age_of(elder.object()), age);
    }
    collect_young();
    EXPECT_EQ(space_of(elder), "old");
  }
}

TEST_P(HotSpotGenerations, ThresholdDropsToTheFirstAgeThatPassesHalfASurvivorSpace) {
  configure();
  const auto older = hold(block(300_KiB));
  collect_young();
  EXPECT_EQ(last_collection().tenuring_threshold, 15);
  const auto younger = hold(block(300_KiB));
  collect_young();
  const Collection second = last_collection();
  EXPECT_EQ(second.tenuring_threshold, 2);
  EXPECT_EQ(second.desired_survivor_size, 512_KiB);
  EXPECT_THAT(std::vector(second.survivors_by_age.begin(), second.survivors_by_age.begin() + 3),
              ElementsAre(300_KiB, 300_KiB, 0_B));
  collect_young();
  EXPECT_EQ(space_of(older), "old");
  EXPECT_EQ(space_of(younger), "survivor");
  EXPECT_EQ(last_collection().tenuring_threshold, 15);
}

TEST_P(HotSpotGenerations, SurvivorOverflowPromotesEarly) {
  configure();
  const auto all = hold(blocks(3_MiB));
  collect_young();
  EXPECT_GT(used("survivor"), 900_KiB);
  EXPECT_GE(used("old"), 2_MiB);
  EXPECT_THAT(pause_kinds(), ElementsAre(CollectionKind::young));
}

TEST_P(HotSpotGenerations, ObjectTooLargeForEdenStartsOld) {
  configure();
  EXPECT_EQ(space_of(block(8_MiB)), "eden");
  EXPECT_EQ(space_of(block(8_MiB + 8_B)), "old");
  EXPECT_EQ(heap().collections(), 0U);
}

TEST_P(HotSpotGenerations, ObjectAbovePretenureSizeStartsOld) {
  configure({{"pretenure-size", "4K"}});
  for (int round = 0; round < 100; ++round) {
    ASSERT_EQ(space_of(node(1)), "eden");
    ASSERT_EQ(space_of(block(4_KiB + 8_B)), "old");
    ASSERT_EQ(space_of(block(4_KiB)), "eden");
  }
}

TEST_P(HotSpotGenerations, FailedPromotionLosesNothingAndAFullCollectionFollows) {
  configure();
  block(8_MiB + 512_KiB);
  const auto all = hold(blocks(4_MiB));
  auto target = hold(node(1));
  const auto to_live = hold(make_weak(mutator(), target));
  const auto to_dead = hold(make_weak(mutator(), node(2)));
  collect_young();
  EXPECT_EQ(heap().collector().counters().at("promotion_failures"), 1U);
  EXPECT_THAT(pause_kinds(), ElementsAre(CollectionKind::full));
  EXPECT_THAT(live_nodes(), ElementsAre(1));
  EXPECT_TRUE(referent_of(mutator(), to_live) == target);
  EXPECT_TRUE(is_cleared(to_dead));
  for (std::uint32_t i = 0; i < all->length; ++i) {
    ASSERT_EQ((*mutator().load(all, i))[0], static_cast<char>(i));
  }
}

TEST_P(HotSpotGenerations, ExplicitFullCollectionIsAYoungOneAndThenAFullOne) {
  const auto object = hold(node(1));
  collect();
  EXPECT_THAT(pause_kinds(), ElementsAre(CollectionKind::young, CollectionKind::full));
  EXPECT_EQ(space_of(object), "old");
}

/// The heap applies it to every collector, but only where free space is exact can a test leave so
/// little that no young collection gets by.
class OverheadLimit : public HeapTest {};
GCLAB_ON_COLLECTORS(OverheadLimit, info.name == "generational" || info.name == "mark-compact" ||
                                       info.name == "mark-copy");

TEST_P(OverheadLimit, FiveFutileCollectionsInARowAreOutOfMemory) {
  restart({.size = 1_MiB});
  Local<Node> list{mutator()};
  fill_heap(list, 0_B);
  for (int i = 0; i < 8; ++i) list = next_of(list);
  const std::uint64_t before = heap().collections();
  const auto churn = [&] {
    for (;;) node(0);
  };
  EXPECT_THAT(churn, testing::ThrowsMessage<OutOfMemory>(HasSubstr("98% of the time")));
  EXPECT_GE(heap().collections() - before, 5U);
  list = nullptr;
  EXPECT_NO_THROW(make_array<char>(mutator(), 100'000));
}

}  // namespace gclab::runtime_test
