#pragma once

// `gclab record`. The agent in java/ leaves a log of the program's accesses and a dump of all its
// objects, and these steps make a recording of them:
//
//   final_heap, agent_log   read the two
//   attribution             tells the program's objects from the agent's
//   history                 merges them into one order of steps on objects
//   liveness                finds when each thread must hold each object
//   encoding                turns objects into roots, orders the threads, and writes the events

#include <filesystem>
#include <functional>
#include <string_view>

#include "experiments/record/launch.hpp"
#include "workloads/recording/format.hpp"

namespace gclab {

struct Recorded {
  /// The program's. As in a shell, it is 128 plus the number of a signal that ended it.
  int exit_code = 0;
  /// Why there is no recording; empty if there is one.
  std::string failure;
  recording::Summary summary;
};

/// Throws InputError before the program runs, also if `out` exists.
Recorded record_program(const AgentRun& run, const std::filesystem::path& out,
                        const std::function<void(std::string_view)>& show_progress);

}  // namespace gclab
