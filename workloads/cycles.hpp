#pragma once

#include "workloads/deaths.hpp"
#include "workloads/workload.hpp"

namespace gclab {

class Cycles {
 public:
  static constexpr bool tells_of_deaths = true;

  static WorkloadInfo info() {
    return {"cycles",
            "A table of chains, some closed into rings, replaced at random",
            {Setting::integer("slots", 100'000, 1, max_count, "Chains in the table"),
             Setting::integer("length", 16, 1, 100'000'000, "Links in a chain"),
             Setting::integer("cyclic", 50, 0, 100, "Percent of the chains that are rings"),
             Setting::integer("ops", 3'000'000, 0, max_count, "Chains made")},
            [](const Settings& parameters, int threads) {
              const int slots = parameters.integer("slots");
              const double links = (expected_distinct(slots, parameters.integer("ops")) + 1) *
                                   parameters.integer("length");
              // Capped where it is far beyond any heap, so that the product cannot wrap.
              const auto capped = static_cast<std::uint64_t>(std::min(links, 1e12));
              return (array_size_of<Field<Link>>(slots) + size_of<Link> * capped) * threads;
            }};
  }

  Cycles(const Settings& parameters, int /*threads*/)
      : slots_(parameters.integer("slots")),
        length_(parameters.integer("length")),
        cyclic_(parameters.integer("cyclic")),
        ops_(parameters.integer("ops")) {}

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    Random random = worker.random;
    const int length = length_;
    const Root table{mutator, make_array<Field<Link>>(mutator, slots_)};
    const Deaths deaths{mutator};
    std::uint64_t sum = 0;
    for (int op = 0; op < ops_; ++op) {
      mutator.poll();
      const Root last{mutator, make<Link>(mutator)};
      last->value = op;
      Ref<Link, M> first = last;
      for (int i = 1; i < length; ++i) {
        first = make<Link>(mutator, first);
        first->value = op ^ i;
      }
      deaths.allocated(size_of<Link> * length);
      if (random.below(100) < cyclic_) mutator.store(last, &Link::next, first);
      const int slot = random.below(slots_);
      if (const Ref<Link, M> old = mutator.load(table, slot)) {
        const Ref<Link, M> next = mutator.load(old, &Link::next);
        sum = mix(sum, std::int64_t{old->value} + (next ? next->value : 0));
        deaths.chain_dies(old, length);
      }
      mutator.store(table, slot, first);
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

  int slots_, length_, cyclic_, ops_;
};

}  // namespace gclab
