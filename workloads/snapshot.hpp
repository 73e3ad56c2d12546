#pragma once

#include <memory>

#include "workloads/workload.hpp"

namespace gclab {

/// Builds the heap of an HPROF dump before the clock starts, and then collects it. There is one
/// heap however many threads there are, and the first thread does the work.
class HeapSnapshot {
 public:
  static WorkloadInfo info();
  /// Reads the dump through once. Throws ProgramError.
  HeapSnapshot(const Settings& parameters, int threads);
  ~HeapSnapshot();

  void set_up(CheckedMutator& mutator);
  std::uint64_t run(Thread& thread, Worker& worker);

 private:
  struct Loaded;

  std::unique_ptr<Loaded> loaded_;
  int collections_;
};

}  // namespace gclab
