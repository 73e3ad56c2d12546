#pragma once

#include "workloads/workload.hpp"

namespace gclab {

class Splay {
 public:
  static WorkloadInfo info() {
    return {"splay",
            "A splay tree whose nodes carry small trees: nearly everything survives the nursery",
            {Setting::integer("size", 20'000, 0, 20'000'000, "Nodes in the tree"),
             Setting::integer("ops", 400'000, 0, max_count, "Insertions, each with a removal")},
            [](const Settings& parameters, int threads) {
              constexpr std::uint64_t leaves = 1 << payload_depth;
              const Bytes node = size_of<Node> + size_of<Payload> * (2 * leaves - 1) +
                                 array_size_of<int>(numbers_length) * leaves;
              return node * (parameters.integer("size") + 1) * threads;
            }};
  }

  Splay(const Settings& parameters, int /*threads*/)
      : size_(parameters.integer("size")), ops_(parameters.integer("ops")) {}

  template <Mutator M>
  std::uint64_t run(M& mutator, Worker& worker) const {
    Random random = worker.random;
    const Root tree{mutator, make<Tree>(mutator)};
    for (int i = 0; i < size_; ++i) insert(mutator, tree, random);
    std::uint64_t sum = 0;
    for (int i = 0; i < ops_; ++i) {
      insert(mutator, tree, random);
      sum = mix(sum, remove_near(mutator, tree, random.below(key_range)));
    }
    worker.ends_with(mutator, tree);
    return sum;
  }

 private:
  struct Payload : Object {
    Field<Payload> left, right;
    Field<Array<int>> numbers;
    static constexpr std::tuple references{&Payload::left, &Payload::right, &Payload::numbers};
  };
  struct Node : Object {
    Field<Node> left, right;
    Field<Payload> payload;
    int key;
    static constexpr std::tuple references{&Node::left, &Node::right, &Node::payload};
  };
  struct Tree : Object {
    Field<Node> root;
    static constexpr std::tuple references{&Tree::root};
  };
  using Side = Field<Node> Node::*;

  static constexpr int payload_depth = 4;
  static constexpr int numbers_length = 10;
  static constexpr int key_range = 1 << 30;

  template <Mutator M>
  static Ref<Payload, M> make_payload(M& mutator, int depth, int key) {
    const Root payload{mutator, make<Payload>(mutator)};
    if (depth == 0) {
      const auto numbers = make_array<int>(mutator, numbers_length);
      mutator.store(payload, &Payload::numbers, numbers);
      (*numbers)[numbers_length - 1] = key;
    } else {
      mutator.store(payload, &Payload::left, make_payload(mutator, depth - 1, key));
      mutator.store(payload, &Payload::right, make_payload(mutator, depth - 1, key));
    }
    return payload;
  }

  /// The nodes passed on one side of the path, which become a subtree of the new root.
  template <Mutator M>
  struct Passed {
    Ref<Node, M> first, last;
  };

  /// One step down towards `key`, with a rotation if the step after goes the same way.
  template <Side Near, Side Far, Mutator M>
  [[gnu::always_inline]] static bool descend(M& mutator, Ref<Node, M>& at, Passed<M>& passed,
                                             int key) {
    Ref<Node, M> next = mutator.load(at, Near);
    if (next && (Near == &Node::left ? key < next->key : key > next->key)) {
      mutator.store(at, Near, mutator.load(next, Far));
      mutator.store(next, Far, at);
      at = next;
      next = mutator.load(at, Near);
    }
    if (!next) return false;
    if (passed.first) {
      mutator.store(passed.last, Near, at);
    } else {
      passed.first = at;
    }
    passed.last = at;
    at = next;
    return true;
  }

  /// Top-down: the node with this key, or a neighbour of it, becomes the root.
  template <Mutator M>
  static void splay(M& mutator, Handle<Tree, M> tree, int key) {
    Ref<Node, M> at = mutator.load(tree, &Tree::root);
    Passed<M> less;
    Passed<M> more;
    while (key != at->key) {
      if (key < at->key ? !descend<&Node::left, &Node::right>(mutator, at, more, key)
                        : !descend<&Node::right, &Node::left>(mutator, at, less, key)) {
        break;
      }
      mutator.poll(at, less.first, less.last, more.first, more.last);
    }
    if (less.first) {
      mutator.store(less.last, &Node::right, mutator.load(at, &Node::left));
      mutator.store(at, &Node::left, less.first);
    }
    if (more.first) {
      mutator.store(more.last, &Node::left, mutator.load(at, &Node::right));
      mutator.store(at, &Node::right, more.first);
    }
    mutator.store(tree, &Tree::root, at);
  }

  template <Mutator M>
  static void insert(M& mutator, Handle<Tree, M> tree, Random& random) {
    int key = random.below(key_range);
    while (mutator.load(tree, &Tree::root)) {
      splay(mutator, tree, key);
      if (mutator.load(tree, &Tree::root)->key != key) break;
      key = random.below(key_range);
    }
    const Root node{mutator, make<Node>(mutator)};
    node->key = key;
    mutator.store(node, &Node::payload, make_payload(mutator, payload_depth, key));
    if (const Ref<Node, M> root = mutator.load(tree, &Tree::root)) {
      const Side below = key > root->key ? &Node::left : &Node::right;
      const Side beyond = key > root->key ? &Node::right : &Node::left;
      mutator.store(node, below, root);
      mutator.store(node, beyond, mutator.load(root, beyond));
      mutator.store(root, beyond, nullptr);
    }
    mutator.store(tree, &Tree::root, node);
  }

  template <Mutator M>
  static int remove_near(M& mutator, Handle<Tree, M> tree, int key) {
    splay(mutator, tree, key);
    const Root gone{mutator, mutator.load(tree, &Tree::root)};
    if (const Ref<Node, M> left = mutator.load(gone, &Node::left)) {
      mutator.store(tree, &Tree::root, left);
      splay(mutator, tree, gone->key);
      mutator.store(mutator.load(tree, &Tree::root), &Node::right,
                    mutator.load(gone, &Node::right));
    } else {
      mutator.store(tree, &Tree::root, mutator.load(gone, &Node::right));
    }
    Ref<Payload, M> leaf = mutator.load(gone, &Node::payload);
    while (!mutator.load(leaf, &Payload::numbers)) leaf = mutator.load(leaf, &Payload::right);
    return (*mutator.load(leaf, &Payload::numbers))[numbers_length - 1];
  }

  int size_, ops_;
};

}  // namespace gclab
