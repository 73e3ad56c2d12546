#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "runtime/managed_thread.hpp"
#include "workloads/binary_trees.hpp"
#include "workloads/lru_cache.hpp"

namespace gclab {

/// Requests arrive at a fixed rate whether or not the last one is done, and each is timed from when
/// it was due, so a pause also counts against every request that queued behind it.
class Server {
 public:
  static WorkloadInfo info() {
    return {"server",
            "Requests at a fixed rate against a large cache, each timed from when it was due",
            {Setting::integer("entries", 1'000'000, 1, LruCache::max_entries, "Size of the cache"),
             Setting::integer("rate", 40'000, 1, max_count, "Requests a second, on each thread"),
             Setting::integer("requests", 200'000, 1, 100'000'000, "Requests on each thread"),
             Setting::integer("stall-ms", 0, 0, 60'000,
                              "Holds up one stop for this long, to calibrate measurements")},
            [](const Settings& parameters, int threads) {
              const int entries = parameters.integer("entries");
              return (LruCache::size_with(entries, entries) + size_of<BinaryTrees::Node> * 511 +
                      array_size_of<Duration>(parameters.integer("requests"))) *
                     threads;
            }};
  }

  Server(const Settings& parameters, int /*threads*/)
      : entries_(parameters.integer("entries")),
        rate_(parameters.integer("rate")),
        requests_(parameters.integer("requests")),
        stall_(parameters.integer("stall-ms")) {}

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    Random random = worker.random;
    const Root latencies{mutator, make_array<Duration>(mutator, requests_)};
    const Root cache{mutator, LruCache::make_cache(mutator, entries_)};
    std::uint64_t sum = 0;
    while (cache->size < entries_) sum = mix(sum, LruCache::access(mutator, cache, random));

    const Clock::time_point start = worker.first_request_due = Clock::now();
    for (int request = 0; request < requests_; ++request) {
      const Clock::time_point due = start + Duration{std::chrono::seconds{request}} / rate_;
      while (Clock::now() < due) mutator.poll();
      if (stall_.count() > 0 && worker.index == 0 && request == requests_ / 2) stall(mutator);
      for (int i = 0; i < 8; ++i) sum = mix(sum, LruCache::access(mutator, cache, random));
      sum = mix(sum, BinaryTrees::count(mutator, BinaryTrees::tree(mutator, 8), 8));
      (*latencies)[request] = Clock::now() - due;
    }
    worker.latencies.append_spilling(latencies->elements().begin(), latencies->elements().end());
    worker.ends_with(mutator, cache);
    return sum;
  }

 private:
  /// Collects while another thread sleeps outside a safe region.
  template <Mutator M>
  void stall(M& mutator) const {
    if (!mutator.heap().traits().reclaims) return;
    std::atomic<bool> is_asleep{false};
    const ManagedThread sleeper{mutator, "stall", [&](M& own) {
                                  is_asleep = true;
                                  own.heap().wake_waiters();
                                  while (!own.has_requests()) std::this_thread::yield();
                                  std::this_thread::sleep_for(stall_);
                                }};
    Heap& heap = mutator.heap();
    heap.wait_in(SafeRegion{mutator}, [&] { return is_asleep || heap.is_cancelled(); });
    mutator.collect(CollectionKind::young);
  }

  int entries_, rate_, requests_;
  std::chrono::milliseconds stall_;
};

}  // namespace gclab
