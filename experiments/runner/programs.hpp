#pragma once

#include "experiments/runner/program.hpp"
#include "workloads/all.hpp"

namespace gclab {

template <Mutator M>
std::vector<ProgramFactory> programs_for() {
  std::vector<ProgramFactory> factories;
  AllWorkloads::for_each([&]<class W>(std::type_identity<W>) {
    factories.push_back([](const Settings& parameters, int threads) -> std::unique_ptr<Program> {
      return std::make_unique<ProgramFor<W, M>>(parameters, threads);
    });
  });
  return factories;
}

}  // namespace gclab
