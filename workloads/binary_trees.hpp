#pragma once

#include "workloads/workload.hpp"

namespace gclab {

class BinaryTrees {
 public:
  struct Node : Object {
    Field<Node> left, right;
    static constexpr std::tuple references{&Node::left, &Node::right};
  };

  static WorkloadInfo info() {
    return {"binary-trees",
            "Short-lived trees of many sizes beside one long-lived tree",
            {Setting::integer("depth", 19, 0, 28, "Depth of the long-lived tree")},
            [](const Settings& parameters, int threads) {
              return size_of<Node> * ((4ULL << parameters.integer("depth")) - 1) * threads;
            }};
  }

  BinaryTrees(const Settings& parameters, int /*threads*/) : depth_(parameters.integer("depth")) {}

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    std::uint64_t sum = count(mutator, tree(mutator, depth_ + 1), depth_ + 1);
    const Root long_lived{mutator, tree(mutator, depth_)};
    for (int depth = 4; depth <= depth_; depth += 2) {
      for (std::int64_t i = std::int64_t{1} << (depth_ - depth + 4); i > 0; --i) {
        sum = mix(sum, count(mutator, tree(mutator, depth), depth));
        mutator.poll();
      }
    }
    worker.ends_with(mutator, long_lived);
    return mix(sum, count(mutator, long_lived.get(), depth_));
  }

  template <Mutator M>
  static Ref<Node, M> tree(M& mutator, int depth) {
    return call<build<M>>(mutator, depth);
  }

  /// Polls only above small subtrees, as a compiler polls only once in a strip of a counted loop.
  template <Mutator M>
  static std::int64_t count(M& mutator, Ref<Node, M> node, int depth) {
    if (depth <= 10) return call<count_small<M>>(mutator, node);
    const Root branch{mutator, node};
    mutator.poll();
    const std::int64_t left = count(mutator, mutator.load(branch, &Node::left), depth - 1);
    return 1 + left + count(mutator, mutator.load(branch, &Node::right), depth - 1);
  }

 private:
  template <Mutator M, int Level = 0>
  [[gnu::always_inline]] static Ref<Node, M> build(M& mutator, int depth) {
    if (depth == 0) return make<Node>(mutator);
    if constexpr (Level == inlined_levels<M>) {
      return call<build<M>>(mutator, depth);
    } else {
      const Root left{mutator, build<M, Level + 1>(mutator, depth - 1)};
      const Ref<Node, M> right = build<M, Level + 1>(mutator, depth - 1);
      return make<Node>(mutator, left, right);
    }
  }

  template <Mutator M, int Level = 0>
  [[gnu::always_inline]] static std::int64_t count_small(M& mutator, Ref<Node, M> node) {
    const Ref<Node, M> left = mutator.load(node, &Node::left);
    if (!left) return 1;
    if constexpr (Level == inlined_levels<M>) {
      return call<count_small<M>>(mutator, node);
    } else {
      return 1 + count_small<M, Level + 1>(mutator, left) +
             count_small<M, Level + 1>(mutator, mutator.load(node, &Node::right));
    }
  }

  int depth_;
};

}  // namespace gclab
