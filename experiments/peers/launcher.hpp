#pragma once

#include <string>
#include <vector>

#include "experiments/process/process.hpp"
#include "experiments/results/invocation.hpp"
#include "runtime/collector_info.hpp"

namespace gclab {

/// Something that runs workloads in a process of its own: gclab itself, or a peer. A new peer
/// implements this, and is listed in invoke.cpp.
class Launcher {
 public:
  Launcher() = default;
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  virtual ~Launcher() = default;

  virtual std::vector<CollectorInfo> collectors() const = 0;

  /// Throws InputError if this workload cannot run on this collector here.
  virtual Peer identify(const Configuration& configuration) const = 0;

  /// Untimed iterations below which a time would mean little.
  virtual int least_warmup() const { return 0; }

  /// The process that runs the invocation's warm-up and then its timed iteration.
  virtual ProcessRequest request(const Invocation& invocation) const = 0;

  /// What that process measured. Nothing if it crashed.
  virtual std::optional<Iteration> read(const ProcessResult& result) const = 0;
};

const Launcher& own_launcher();
const Launcher& hotspot_launcher();

}  // namespace gclab
