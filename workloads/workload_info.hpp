#pragma once

#include <string>
#include <vector>

#include "runtime/settings.hpp"

namespace gclab {

struct WorkloadInfo {
  std::string name;
  std::string summary;
  std::vector<Setting> parameters;
  /// The peak of reachable bytes, of all threads together. `--heap 3x` is three times this.
  Bytes (*live_size)(const Settings& parameters, int threads) = nullptr;
};

}  // namespace gclab
