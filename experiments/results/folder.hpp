#pragma once

// Reading the folder that `gclab bench` fills. docs/results.md describes the format.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "experiments/results/invocation.hpp"
#include "experiments/results/provenance.hpp"

namespace gclab {

struct ResultFolder {
  /// The suite file's name without its extension.
  std::string suite;
  /// Those that have finished, in suite order.
  std::vector<Invocation> invocations;
  /// How many the suite asks for: more than have finished, after an interrupted run.
  std::size_t planned = 0;
  /// Each distinct one. There are several after a run on Slurm or with `--mix`.
  std::vector<Provenance> provenances;
  /// By collector, such as `hotspot:G1`.
  std::map<std::string, Peer> peers;
};

bool is_result_folder(const std::filesystem::path& path);

/// Throws InputError for anything else, and for a damaged file.
ResultFolder read_result_folder(const std::filesystem::path& path);

}  // namespace gclab
