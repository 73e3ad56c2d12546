// Graphs that leave more waiting to be scanned than a worker's own stack holds.

#include "runtime/root_stack.hpp"
#include "tests/collectors/every_collector.hpp"

namespace gclab::wide_graphs {

/// Whichever field a trace follows first, the other one waits.
struct Fork : Object {
  Field<Object> before;
  Field<Fork> next;
  Field<Object> after;
  static constexpr std::tuple references{&Fork::before, &Fork::next, &Fork::after};
};

COLLECTOR_TEST(ATraceLosesNothingThatItsStackHasNoRoomFor, one_and_several) {
  if (!subject.traits().reclaims) GTEST_SKIP() << "it never traces";
  constexpr int length = 40'000;
  TestHeap test{subject, 32_MiB, Checks::poison};
  M& mutator = test.mutator;
  // Arrays wait until no other object does.
  const auto twig = [&] {
    const Root array{mutator, make_array<Field<Object>>(mutator, 1)};
    const auto leaf = make_array<char>(mutator, 1);
    mutator.store(array, 0, leaf);
    return Ref<Object, M>{array};
  };
  Root<Fork, M> first{mutator};
  for (int made = 0; made < length; ++made) {
    const Root before{mutator, twig()};
    first = make<Fork>(mutator, before, first, twig());
  }
  // Roots are all reached before any is scanned.
  std::vector<GlobalRoot<Object>> roots;
  roots.reserve(length);
  for (int made = 0; made < length; ++made) roots.emplace_back(mutator, twig());

  test.collect_both_ways();
  test.expect_whole();
  const Bytes twig_size = array_size_of<Slot>(1) + array_size_of<char>(1);
  EXPECT_EQ(test.unreclaimed(), (size_of<Fork> + twig_size * 3) * length);
}

TEST(WideGraphs, ATraceLosesNothingThatOverflowsIntoTheBitmap) {
  constexpr std::size_t count = WorkList::longest_stack + 50'000;
  for (const CollectorType& type :
       {CollectorType::of<MarkCopy>(), CollectorType::of<ConcurrentMark>()}) {
    TestHeap test{type, {.size = 96_MiB, .gc_threads = 2}, Checks::none};
    M& mutator = test.mutator;
    RootStack<Fork, M> roots{mutator};
    while (roots.size() < count) roots.push(make<Fork>(mutator, make_array<char>(mutator, 1)));
    EXPECT_EQ(test.unreclaimed(), (size_of<Fork> + array_size_of<char>(1)) * count);
  }
}

}  // namespace gclab::wide_graphs
