#pragma once

// Made-up runs with known properties.

#include <string>
#include <vector>

#include "experiments/results/invocation.hpp"

namespace gclab::examples {

using namespace std::chrono_literals;

/// A run of `wall` with a 2 ms pause every 20 ms, over which the heap fills and empties.
inline Invocation tracing(std::string collector, Duration wall, std::string workload = "splay") {
  Invocation run{.configuration = {std::move(workload), std::move(collector), 64_MiB},
                 .heap_label = "2x"};
  run.iteration = {.wall = wall, .cpu = wall, .allocated = 1_GiB, .peak_heap = 60_MiB};
  Timeline& timeline = run.iteration.timeline;
  timeline.length = wall;
  for (Duration start = 18ms; start + 2ms <= wall; start += 20ms) {
    timeline.collections.push_back(
        {.pause = timeline.pauses.size(), .phases = {{"mark", start, 1ms}}});
    timeline.pauses.push_back({start, 2ms, 10us});
    timeline.occupancy.push_back({start, 60_MiB});
    timeline.occupancy.push_back({start + 2ms, 20_MiB});
  }
  return run;
}

/// Never pauses, stalls once for 7 ms, and fills the heap with what it leaks.
inline Invocation leaking(std::string collector, Duration wall, std::string workload = "splay") {
  Invocation run = tracing(std::move(collector), wall, std::move(workload));
  run.status = run.iteration.status = Status::oom;
  run.iteration.leaked = 48_MiB;
  run.iteration.timeline = {.length = wall,
                            .stalls = {{wall / 2, 7ms, Stall::Kind::free_cascade}},
                            .occupancy = {{0ms, 0_B}, {wall, 64_MiB}}};
  return run;
}

/// Three invocations like `run`, 1% apart in time.
inline std::vector<Invocation> repeated(const Invocation& run) {
  std::vector<Invocation> runs(3, run);
  for (int number = 0; Invocation & copy : runs) {
    copy.number = number;
    copy.iteration.wall += run.iteration.wall * (number++ - 1) / 100;
  }
  return runs;
}

/// Would run a command in gnuplot, a script in HTML, and a formula in a spreadsheet.
inline const std::string awkward_name =
    "=a'`touch ran`;\"}{ @x %s\\n,</script><img src=x onerror=alert(1)>&#x1;_^ #\nsystem 'touch "
    "ran'";

}  // namespace gclab::examples
