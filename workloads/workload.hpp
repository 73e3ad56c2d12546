#pragma once

// A workload is a class with
//
//   static WorkloadInfo info();
//   Workload(const Settings& parameters, int threads);
//   template <Mutator M> std::uint64_t run(M&, Worker&);   on each thread; returns its checksum
//   void set_up(CheckedMutator&);                          optional: shared objects, before timing
//
// It never names a collector.

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "runtime/global_root.hpp"
#include "runtime/mutator.hpp"
#include "workloads/workload_info.hpp"

namespace gclab {

/// SplitMix64.
class Random {
 public:
  Random(std::uint64_t seed, int thread) : state_(seed * 1'000'003 + thread) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }
  int below(int bound) { return static_cast<int>((next() >> 32) * bound >> 32); }

 private:
  std::uint64_t state_;
};

inline std::uint64_t mix(std::uint64_t sum, std::int64_t value) { return sum * 31 + value; }

/// What a run gives each of its threads, and takes from it.
struct alignas(64) Worker {
  /// Names a structure that is still in use when the workload ends. The runner measures what of it
  /// leaks, then drops it, and counts the time that takes.
  void ends_with(Thread& thread, const Pointer auto& object) { kept.emplace_back(thread, object); }

  int index;
  Random random;
  std::uint64_t checksum = 0;
  /// Text for the user, who is shown the first thread's once the run is over.
  std::string output;
  StoreCounts stores;
  EventList<Duration> latencies;
  Clock::time_point first_request_due;
  std::vector<GlobalRoot<Object>> kept;
};

template <class W>
concept Workload = std::constructible_from<W, const Settings&, int> &&
    requires(W workload, CheckedMutator& mutator, Worker& worker) {
  { W::info() } -> std::same_as<WorkloadInfo>;
  { workload.run(mutator, worker) } -> std::same_as<std::uint64_t>;
};

/// A JIT compiler inlines a recursive method into itself, and GCC does not. So the recursive
/// functions here count their inlined levels in a template parameter, and use `call` at this depth.
template <Mutator M>
inline constexpr int inlined_levels = M::checked ? 1 : 2;

template <auto Function, Mutator M, class... Arguments>
[[gnu::noinline]] auto call(M& mutator, Arguments... arguments) {
  return Function(mutator, arguments...);
}

/// The upper limit of most counts: what a Java `int` holds, with room for sums.
inline constexpr int max_count = 1'000'000'000;

/// How many distinct values `draws` uniform draws from `values` are expected to hit.
double expected_distinct(double values, double draws);

}  // namespace gclab
