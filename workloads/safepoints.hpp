#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "runtime/managed_thread.hpp"
#include "workloads/binary_trees.hpp"

namespace gclab {

/// Threads that do nothing but be waited for, each in its own way, until this is destroyed. They
/// allocate nothing, and their names say how they behave.
class Bystanders {
 public:
  struct Plan {
    int frequent_pollers, rare_pollers, sleepers;
    std::chrono::milliseconds poll_interval, sleep;
    bool safe_regions;
  };

  explicit Bystanders(Heap& heap) : heap_(heap) {}
  ~Bystanders();
  Bystanders(const Bystanders&) = delete;
  Bystanders& operator=(const Bystanders&) = delete;

  /// Returns once all are running.
  void start(Thread& parent, const Plan& plan);

 private:
  void add(const std::string& name, int count, const std::function<void(Thread&)>& between_polls);

  Heap& heap_;
  std::atomic<std::size_t> started_{0};
  std::atomic<bool> dismissed_{false};
  std::vector<ManagedThread> threads_;
};

/// The mutators ask for collections at random moments, and sleep in between to leave the cores to
/// the bystanders. So a delay is the doing of the thread that is named, not of the scheduler.
class SafepointDelays {
 public:
  static WorkloadInfo info();
  SafepointDelays(const Settings& parameters, int threads);

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    const Root tree{mutator, BinaryTrees::tree(mutator, depth_)};
    Bystanders bystanders{mutator.heap()};
    if (worker.index == 0) bystanders.start(mutator, plan_);
    std::uint64_t sum = 0;
    for (int stop = 0; stop < stops_; ++stop) {
      const int depth = worker.random.below(depth_ + 1);
      sum = mix(sum, BinaryTrees::count(mutator, BinaryTrees::tree(mutator, depth), depth));
      mutator.sleep(std::chrono::microseconds{worker.random.below(longest_gap_us)});
      mutator.collect(CollectionKind::young);
    }
    worker.ends_with(mutator, tree);
    return mix(sum, BinaryTrees::count(mutator, tree.get(), depth_));
  }

 private:
  static constexpr int longest_gap_us = 20'000;

  int depth_, stops_;
  Bystanders::Plan plan_;
};

}  // namespace gclab
