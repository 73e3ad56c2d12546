#pragma once

#include <string>

#include "experiments/check/isolation.hpp"
#include "experiments/check/step.hpp"
#include "runtime/heap.hpp"

namespace gclab::check {

/// Where generated programs are played: on one thread, with the verifier.
struct Stage {
  Verdict play(const Steps& program) const;

  struct Counterexample {
    std::string script, report;
    /// It may need another than the program did, or none.
    std::optional<std::uint64_t> interleaving;
  };
  /// For a program that fails.
  Counterexample shrink(const Steps& program) const;

  const CollectorType& collector;
  HeapConfig heap;
  /// What messages call the script.
  std::string name;
  Duration patience;
};

}  // namespace gclab::check
