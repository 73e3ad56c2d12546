#pragma once

#include <algorithm>

#include "workloads/workload.hpp"

namespace gclab {

/// The shape of the benchmark by Ellis, Kovac and Boehm.
class GcBench {
 public:
  static WorkloadInfo info() {
    return {"gcbench",
            "Trees built top-down and bottom-up, and one big array",
            {Setting::integer("depth", 16, 0, 27, "Depth of the long-lived tree"),
             Setting::integer("rounds", 8, 0, max_count, "Times that all the trees are built")},
            [](const Settings& parameters, int threads) {
              const Bytes tree = size_of<Node> * (2ULL << parameters.integer("depth"));
              return std::max(tree * 4, tree * 2 + array_size_of<double>(array_length)) * threads;
            }};
  }

  GcBench(const Settings& parameters, int /*threads*/)
      : depth_(parameters.integer("depth")), rounds_(parameters.integer("rounds")) {}

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    Random random = worker.random;
    std::uint64_t sum = path(mutator, bottom_up(mutator, depth_ + 2), random);
    const Root long_lived{mutator, top_down(mutator, depth_)};
    const Root array{mutator, make_array<double>(mutator, array_length)};
    for (int i = 0; i < array_length / 2; ++i) {
      (*array)[i] = i;
      mutator.poll();
    }
    for (int round = 0; round < rounds_; ++round) {
      for (int depth = 4; depth <= depth_; depth += 2) {
        const std::int64_t trees = 2 * ((8LL << depth_) - 1) / ((2LL << depth) - 1);
        for (std::int64_t i = 0; i < trees; ++i) {
          sum = mix(sum, path(mutator, top_down(mutator, depth), random));
          mutator.poll();
        }
        for (std::int64_t i = 0; i < trees; ++i) {
          sum = mix(sum, path(mutator, bottom_up(mutator, depth), random));
          mutator.poll();
        }
      }
      mutator.poll();
    }
    worker.ends_with(mutator, long_lived);
    worker.ends_with(mutator, array);
    sum = mix(sum, path(mutator, long_lived.get(), random));
    return mix(sum, static_cast<std::int64_t>((*array)[1000]));
  }

 private:
  struct Node : Object {
    Field<Node> left, right;
    int i, j;
    static constexpr std::tuple references{&Node::left, &Node::right};
  };

  static constexpr int array_length = 500'000;

  template <Mutator M, int Level = 0>
  [[gnu::always_inline]] static void populate(M& mutator, Ref<Node, M> childless, int depth) {
    if (depth == 0) return;
    if constexpr (Level == inlined_levels<M>) {
      call<populate<M>>(mutator, childless, depth);
    } else {
      const Root node{mutator, childless};
      node->j = depth;
      mutator.store(node, &Node::left, make<Node>(mutator));
      mutator.store(node, &Node::right, make<Node>(mutator));
      populate<M, Level + 1>(mutator, mutator.load(node, &Node::left), depth - 1);
      populate<M, Level + 1>(mutator, mutator.load(node, &Node::right), depth - 1);
    }
  }

  template <Mutator M>
  static Ref<Node, M> top_down(M& mutator, int depth) {
    const Root root{mutator, make<Node>(mutator)};
    call<populate<M>>(mutator, root.get(), depth);
    return root;
  }

  template <Mutator M, int Level = 0>
  [[gnu::always_inline]] static Ref<Node, M> build(M& mutator, int depth) {
    if (depth == 0) return make<Node>(mutator);
    if constexpr (Level == inlined_levels<M>) {
      return bottom_up(mutator, depth);
    } else {
      const Root left{mutator, build<M, Level + 1>(mutator, depth - 1)};
      const Ref<Node, M> right = build<M, Level + 1>(mutator, depth - 1);
      const Ref<Node, M> node = make<Node>(mutator, left, right);
      node->j = depth;
      return node;
    }
  }

  template <Mutator M>
  static Ref<Node, M> bottom_up(M& mutator, int depth) {
    return call<build<M>>(mutator, depth);
  }

  /// At most 30 steps, so it needs no poll.
  template <Mutator M>
  static std::int64_t path(M& mutator, Ref<Node, M> node, Random& random) {
    std::int64_t sum = 0;
    for (std::uint64_t turns = random.next(); node; turns >>= 1) {
      sum += node->j + 1;
      node = mutator.load(node, (turns & 1) == 0 ? &Node::left : &Node::right);
    }
    return sum;
  }

  int depth_, rounds_;
};

}  // namespace gclab
