#pragma once

// A table of linked lists, of which one at a time is replaced. It runs on every collector.
//
// The one rule: a bare Ref is valid until the thread's next allocation or poll. What must live
// longer goes in a Root. `run your-name --verify` reports a Ref that is used too late.

#include "workloads/workload.hpp"

namespace gclab::custom {

class YourWorkload {
 public:
  static WorkloadInfo info() {
    return {.name = "your-name",
            .summary = "A table of linked lists, replaced at random",
            .parameters = {Setting::integer("lists", 100'000, 1, 100'000'000, "Lists kept"),
                           Setting::integer("length", 10, 1, 1'000'000, "Links in a list"),
                           Setting::integer("ops", 2'000'000, 0, max_count, "Lists made")},
            .live_size = live_size};
  }

  YourWorkload(const Settings& parameters, int /*threads*/)
      : lists_(parameters.integer("lists")),
        length_(parameters.integer("length")),
        ops_(parameters.integer("ops")) {}

  /// Runs on each thread. The result is a checksum, on which all collectors must agree.
  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    const Root table{mutator, make_array<Field<Link>>(mutator, lists_)};
    std::uint64_t sum = 0;
    for (int op = 0; op < ops_; ++op) {
      mutator.poll();
      const int index = op < lists_ ? op : worker.random.below(lists_);
      if (const Ref<Link, M> old = mutator.load(table, index)) sum = mix(sum, old->value);
      mutator.store(table, index, make_list(mutator, op));
    }
    worker.ends_with(mutator, table);
    return sum;
  }

 private:
  struct Link : Object {
    Field<Link> next;
    int value;
    static constexpr std::tuple references{&Link::next};
  };

  /// The peak of reachable bytes. `--heap 3x` is three times this.
  static Bytes live_size(const Settings& parameters, int threads) {
    const int lists = parameters.integer("lists");
    const Bytes list = size_of<Link> * parameters.integer("length");
    return (array_size_of<Field<Link>>(lists) + list * (lists + 1)) * threads;
  }

  template <Mutator M>
  Ref<Link, M> make_list(M& mutator, int value) const {
    Ref<Link, M> first;
    for (int made = 0; made < length_; ++made) {
      first = make<Link>(mutator, first);  // `make` keeps its own arguments alive.
      first->value = value;
    }
    return first;
  }

  int lists_, length_, ops_;
};

}  // namespace gclab::custom
