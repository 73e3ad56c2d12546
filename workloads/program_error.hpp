#pragma once

#include <string>
#include <utility>

#include "runtime/errors.hpp"

namespace gclab {

/// A program that the user gave a workload has failed. Another heap or collector would not help.
struct ProgramError : InputError {
  explicit ProgramError(const std::string& message, std::string output = {})
      : InputError(message), output(std::move(output)) {}

  /// What it had displayed by then.
  std::string output;
};

}  // namespace gclab
