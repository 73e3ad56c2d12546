#pragma once

// A Scheme interpreter as a workload; docs/lisp.md describes the language. In workloads/lisp/, the
// reader, the macros and the compiler turn a program into Code, and each thread runs that on a
// Machine of its own.

#include <memory>

#include "workloads/lisp/machine.hpp"
#include "workloads/workload.hpp"

namespace gclab {

class Lisp {
 public:
  static WorkloadInfo info();
  /// Compiles the program. Throws ProgramError.
  Lisp(const Settings& parameters, int threads);

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    lisp::Machine<M> machine{*code_, mutator, worker, size_};
    const std::uint64_t checksum = machine.run();
    worker.ends_with(mutator, machine.globals());
    return checksum;
  }

 private:
  /// Shared, so that only lisp.cpp compiles its destructor.
  std::shared_ptr<const lisp::Code> code_;
  int size_;
};

}  // namespace gclab
