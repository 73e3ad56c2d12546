#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "experiments/results/invocation.hpp"

namespace gclab {

/// Sixteen hexadecimal digits.
std::string checksum_text(std::uint64_t checksum);

/// A checksum depends on the workload, its parameters, threads and seed, and on nothing else.
/// Returns one sentence for each such case whose finished invocations disagree.
std::vector<std::string> checksum_disagreements(std::span<const Invocation> invocations);

}  // namespace gclab
