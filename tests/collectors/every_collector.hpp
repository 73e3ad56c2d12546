#pragma once

// The typed suite that every registered collector must pass.

#include <gtest/gtest.h>

#include <algorithm>
#include <initializer_list>
#include <string>

#include "collectors/all.hpp"
#include "tests/collectors/test_heap.hpp"

namespace gclab {

template <class C>
class EveryCollector : public testing::Test {};

struct CollectorName {
  /// In a test filter, a hyphen means "not".
  template <class C>
  static std::string GetName(int /*index*/) {
    std::string name = C::info().name;
    std::ranges::replace(name, '-', '_');
    return name;
  }
};

TYPED_TEST_SUITE(EveryCollector, AllCollectors::As<testing::Types>, CollectorName);

enum class GcThreads : std::uint8_t { one, several, one_and_several };

void run_scenario(void (*scenario)(const Subject&), CollectorType (*type)(), GcThreads gc_threads);

}  // namespace gclab

/// A test whose body gets a `subject`. The body is no template, so it compiles once however many
/// collectors there are.
#define COLLECTOR_TEST(name, gc_threads)                                     \
  void name(const Subject& subject);                                         \
  TYPED_TEST(EveryCollector, name) {                                         \
    run_scenario(name, CollectorType::of<TypeParam>, GcThreads::gc_threads); \
  }                                                                          \
  void name(const Subject& subject)
