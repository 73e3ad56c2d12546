#pragma once

#include <string>

#include "experiments/results/invocation.hpp"

namespace gclab {

/// The timed iteration, from what java/Harness.java `measured` and the JVM's whole `gc_log`.
Iteration read_hotspot_output(const std::string& measured, const std::string& gc_log);

}  // namespace gclab
