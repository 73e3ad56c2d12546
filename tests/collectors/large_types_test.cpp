// Elements and offsets that do not fit 16 bits.

#include <gmock/gmock.h>

#include <array>
#include <limits>

#include "tests/collectors/every_collector.hpp"
#include "tests/collectors/shapes.hpp"

namespace gclab {
namespace {

template <std::size_t Size>
using ByteBlock = std::array<char, Size>;

template <std::size_t Size>
void expect_elements_to_survive(const Subject& subject) {
  TestHeap test{subject, 16_MiB, Checks::poison};
  M& mutator = test.mutator;
  make_list(mutator, 10);  // Garbage, so that the array moves.
  const Root array{mutator, make_array<ByteBlock<Size>>(mutator, 3)};
  const Root beyond{mutator, make_list(mutator, 10)};
  ASSERT_EQ(array.object().size(), array_size_of<ByteBlock<Size>>(3));
  (*array)[0].fill('a');
  (*array)[1].fill('b');
  mutator.copy<ByteBlock<Size>>(array, 0, array, 1, 2);
  test.collect_both_ways();
  EXPECT_EQ(std::ranges::count((*array)[1], 'a'), Size);
  EXPECT_EQ(std::ranges::count((*array)[2], 'b'), Size);
  EXPECT_EQ(checked_length(mutator, beyond), 10);
}

COLLECTOR_TEST(ArraysOfLargeElementsAreKeptAndCopiedWhole, one) {
  expect_elements_to_survive<65'536>(subject);
  expect_elements_to_survive<65'544>(subject);
  expect_elements_to_survive<300'000>(subject);  // More than is copied between two polls.
}

COLLECTOR_TEST(AnArrayOfNearly2To64BytesIsOutOfMemory, one) {
  constexpr std::uint32_t most = std::numeric_limits<std::uint32_t>::max();
  const TypeId huge = register_type({.name = "Huge", .size = 4_GiB - 16_B, .element_size = {most}});
  TestHeap test{subject, 2_MiB};
  for (const std::uint64_t length : {std::uint64_t{most}, std::uint64_t{most} + 1}) {
    EXPECT_THAT([&] { make(test.mutator, huge, length); },
                testing::Throws<OutOfMemory>(
                    testing::Field(&OutOfMemory::requested, testing::Gt(addressable))));
  }
  EXPECT_EQ(checked_length(test.mutator, make_list(test.mutator, 10)), 10);
}

struct FarApart : Object {
  Field<Node> near;
  ByteBlock<std::size_t{2} << 20> gap;
  Field<Node> far;
  static constexpr std::tuple references{&FarApart::near, &FarApart::far};
};

COLLECTOR_TEST(AFieldFarIntoItsObjectIsTraced, one) {
  TestHeap test{subject, 16_MiB, Checks::poison};
  M& mutator = test.mutator;
  const Root list{mutator, make_list(mutator, 5)};
  const Root holder{mutator, make<FarApart>(mutator, list, make_list(mutator, 10))};
  test.collect_both_ways();
  EXPECT_EQ(checked_length(mutator, mutator.load(holder, &FarApart::near)), 5);
  EXPECT_EQ(checked_length(mutator, mutator.load(holder, &FarApart::far)), 10);
}

TEST(TypeNames, KeepTheBoundOfAnArray) {
  EXPECT_THAT(std::string{detail::type_name<Array<char[70'000]>>()}, testing::EndsWith("[70000]>"));
}

TEST(TypeDeathTest, AnArrayThatNoLayoutCouldDescribeIsRefused) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(register_type({.size = 16_B, .element_size = 4_GiB}), "under 4 GiB");
  EXPECT_DEATH(register_type({.size = 8_B, .element_size = 4_B}), "after its length");
  EXPECT_DEATH(register_type({.size = 16_B, .element_size = 8_B, .elements_are_references = true}),
               "has 4 bytes");
}

TEST(CopyDeathTest, ARangeWhoseEndWrapsRoundIsRefused) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  TestHeap test{CollectorType::of<Epsilon>(), {.size = 1_MiB}};
  const Root array{test.mutator, make_array<char>(test.mutator, 8)};
  EXPECT_DEATH(test.mutator.copy<char>(array, std::numeric_limits<std::size_t>::max(), array, 0, 2),
               "stays inside");
}

}  // namespace
}  // namespace gclab
