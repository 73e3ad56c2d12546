#include "tests/collectors/every_collector.hpp"

namespace gclab {

void run_scenario(void (*scenario)(const Subject&), CollectorType (*type)(), GcThreads gc_threads) {
  const auto run_with = [&](int count) {
    SCOPED_TRACE("with " + std::to_string(count) + " GC threads");
    scenario({type(), count});
  };
  if (gc_threads != GcThreads::several) run_with(1);
  // More than two, so that work can pass on while a worker is still idle.
  if (gc_threads != GcThreads::one && !testing::Test::IsSkipped()) run_with(4);
}

}  // namespace gclab
