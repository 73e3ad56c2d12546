#include "tests/collectors/shapes.hpp"

#include <gtest/gtest.h>

namespace gclab {

NodeRef make_node(M& mutator, std::int64_t value, NodeRef next) {
  const NodeRef node = make<Node>(mutator, next);
  node->value = value;
  return node;
}

NodeRef make_list(M& mutator, std::int64_t length) {
  NodeRef list;
  for (std::int64_t value = 1; value <= length; ++value) list = make_node(mutator, value, list);
  return list;
}

std::int64_t checked_length(M& mutator, NodeRef list) {
  const std::int64_t length = list ? list->value : 0;
  for (std::int64_t value = length; value > 0; --value) {
    if (!list || list->value != value) return -1;
    list = mutator.load(list, &Node::next);
  }
  return list ? -1 : length;
}

void churn(M& mutator, Bytes amount) {
  constexpr Bytes piece = 1_KiB;
  for (Bytes made; made < amount; made += piece) {
    make_list(mutator, 2);
    make_array<char>(mutator, piece.count);
  }
}

Lists::Lists(M& mutator)
    : mutator_(mutator), heads_(mutator, make_array<Field<Node>>(mutator, width)) {}

void Lists::add(std::int64_t nodes) {
  for (const std::int64_t goal = nodes_ + nodes; nodes_ < goal; ++nodes_) {
    const NodeRef rest = mutator_.load(heads_, nodes_ % width);
    mutator_.store(heads_, nodes_ % width, make_node(mutator_, nodes_ / width + 1, rest));
  }
}

void Lists::fill_heap() {
  const auto too_many = static_cast<std::int64_t>(mutator_.heap().config().size / size_of<Node>);
  EXPECT_THROW(add(too_many), OutOfMemory);
}

void Lists::shrink_to(std::int64_t nodes) {
  while (nodes_ > nodes) {
    const std::int64_t list = --nodes_ % width;
    mutator_.store(heads_, list, mutator_.load(mutator_.load(heads_, list), &Node::next));
    mutator_.poll();
  }
}

bool Lists::is_intact() const {
  for (std::int64_t list = 0; list < width; ++list) {
    const std::int64_t length = (nodes_ + width - 1 - list) / width;
    if (checked_length(mutator_, mutator_.load(heads_, list)) != length) return false;
  }
  return true;
}

}  // namespace gclab
