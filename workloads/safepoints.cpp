#include "workloads/safepoints.hpp"

#include <thread>

namespace gclab {

Bystanders::~Bystanders() {
  dismissed_ = true;
  heap_.wake_waiters();
}

void Bystanders::start(Thread& parent, const Plan& plan) {
  add("polls-often", plan.frequent_pollers, [](Thread& /*self*/) {});
  add("polls-every-" + std::to_string(plan.poll_interval.count()) + "ms", plan.rare_pollers,
      [this, plan](Thread& /*self*/) {
        const Clock::time_point next_poll = Clock::now() + plan.poll_interval;
        while (!dismissed_ && Clock::now() < next_poll) {
        }
      });
  if (plan.safe_regions) {
    add("sleeps-safely", plan.sleepers, [this, plan](Thread& self) {
      heap_.wait(
          self, [&] { return dismissed_.load(); }, plan.sleep);
    });
  } else {
    add("sleeps-unsafely", plan.sleepers,
        [plan](Thread& /*self*/) { std::this_thread::sleep_for(plan.sleep); });
  }
  heap_.wait(parent, [&] { return started_ == threads_.size(); });
}

void Bystanders::add(const std::string& name, int count,
                     const std::function<void(Thread&)>& between_polls) {
  for (int index = 0; index < count; ++index) {
    threads_.emplace_back(std::type_identity<CheckedMutator>{}, heap_,
                          count == 1 ? name : name + '-' + std::to_string(index),
                          [this, between_polls](CheckedMutator& self) {
                            ++started_;
                            heap_.wake_waiters();
                            while (!dismissed_) {
                              between_polls(self);
                              // The test that a timed poll makes, and a checked one does not.
                              if (self.has_requests()) self.poll();
                            }
                          });
  }
}

WorkloadInfo SafepointDelays::info() {
  return {"safepoints",
          "Stops that wait for threads that poll often, poll rarely, or sleep",
          {Setting::integer("depth", 16, 0, 28, "Depth of the tree that each mutator keeps"),
           Setting::integer("stops", 50, 0, max_count, "Collections that each mutator asks for"),
           Setting::integer("frequent", 1, 0, 256, "Threads that poll all the time"),
           Setting::integer("rare", 1, 0, 256, "Threads that compute for poll-ms between polls"),
           Setting::integer("poll-ms", 20, 0, 60'000, "Time between their polls"),
           Setting::integer("sleepers", 1, 0, 256, "Threads that sleep for sleep-ms at a time"),
           Setting::integer("sleep-ms", 50, 1, 60'000, "Length of each sleep"),
           Setting::integer("safe-regions", 1, 0, 1, "0 makes the sleepers hold up every stop")},
          [](const Settings& parameters, int threads) {
            const std::uint64_t nodes = (2ULL << parameters.integer("depth")) - 1;
            return size_of<BinaryTrees::Node> * nodes * 2 * threads;
          }};
}

SafepointDelays::SafepointDelays(const Settings& parameters, int /*threads*/)
    : depth_(parameters.integer("depth")),
      stops_(parameters.integer("stops")),
      plan_{.frequent_pollers = parameters.integer("frequent"),
            .rare_pollers = parameters.integer("rare"),
            .sleepers = parameters.integer("sleepers"),
            .poll_interval = std::chrono::milliseconds{parameters.integer("poll-ms")},
            .sleep = std::chrono::milliseconds{parameters.integer("sleep-ms")},
            .safe_regions = parameters.integer("safe-regions") != 0} {}

}  // namespace gclab
