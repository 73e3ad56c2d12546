#pragma once

// The typed suite that every registered collector must pass. To run it on one of them:
//
//   scripts/test -R MarkCopy

#include <gtest/gtest.h>

#include <cstdint>

#include "collectors/all.hpp"
#include "tests/collectors/test_heap.hpp"

namespace gclab {

template <class C>
class EveryCollector : public testing::Test {};

TYPED_TEST_SUITE(EveryCollector, AllCollectors::As<testing::Types>);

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
