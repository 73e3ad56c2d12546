#pragma once

#include <map>
#include <string>
#include <vector>

namespace gclab {

/// Where a result came from. Facts are named text, so that a later version can add some.
struct Provenance {
  using Facts = std::map<std::string, std::string>;

  /// "version", "commit", "compiler", "flags", and "program": a digest of the executable.
  Facts build;
  /// "host", "cpu", "cores", "memory", "kernel", "huge pages", and in a job "slurm node".
  Facts machine;

  bool operator==(const Provenance&) const = default;
};

/// Of this process.
const Provenance& current_provenance();

/// One line for each fact that differs, such as `cores: 8 then, 2 now`.
std::vector<std::string> changed_facts(const Provenance::Facts& then, const Provenance::Facts& now);

}  // namespace gclab
