#include "workloads/workload.hpp"

#include <cmath>

namespace gclab {

double expected_distinct(double values, double draws) {
  return values * (1 - std::pow(1 - 1 / values, draws));
}

}  // namespace gclab
