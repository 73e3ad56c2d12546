#pragma once

// Structures that tests build, and can check afterwards.

#include <cstdint>

#include "tests/collectors/test_heap.hpp"

namespace gclab {

struct Node : Object {
  Field<Node> next, other;
  std::int64_t value;
  static constexpr std::tuple references{&Node::next, &Node::other};
};

using NodeRef = Ref<Node, M>;
using Table = RefArray<Node>;

NodeRef make_node(M& mutator, std::int64_t value, NodeRef next = nullptr);
/// Its values count down to 1.
NodeRef make_list(M& mutator, std::int64_t length);
/// The length of such a list, or -1 if it is damaged.
std::int64_t checked_length(M& mutator, NodeRef list);
/// Makes at least this much acyclic garbage.
void churn(M& mutator, Bytes amount);

/// Many lists of equal length, which gives each GC thread something to trace.
class Lists {
 public:
  explicit Lists(M& mutator);

  std::int64_t nodes() const { return nodes_; }
  void add(std::int64_t nodes);
  /// Adds nodes until the heap has no room for another.
  void fill_heap();
  /// Drops the newest nodes.
  void shrink_to(std::int64_t nodes);
  bool is_intact() const;

 private:
  static constexpr std::int64_t width = 64;

  M& mutator_;
  Root<Table, M> heads_;
  std::int64_t nodes_ = 0;
};

}  // namespace gclab
