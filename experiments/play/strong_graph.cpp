#include "experiments/play/strong_graph.hpp"

#include <deque>
#include <unordered_map>
#include <utility>

namespace gclab::play {

void StrongGraph::link(Id from, Id to) {
  ++(from == no_id ? nodes_[to].roots : nodes_[to].holders[from]);
}

void StrongGraph::unlink(Id from, Id to) {
  Node& node = nodes_[to];
  if (from == no_id) {
    --node.roots;
  } else if (--node.holders[from] == 0) {
    node.holders.erase(from);
    if (node.anchor == from) node.anchor = no_id;
  }
  if (!is_known_reachable(to) && !node.anchored.empty()) forget_paths_through(to);
}

void StrongGraph::forget_paths_through(Id id) {
  std::vector<Id> lost{id};
  while (!lost.empty()) {
    const Id anchor = lost.back();
    lost.pop_back();
    for (const Id dependent : std::exchange(nodes_[anchor].anchored, {})) {
      if (nodes_[dependent].anchor != anchor) continue;
      nodes_[dependent].anchor = no_id;
      if (nodes_[dependent].roots == 0) lost.push_back(dependent);
    }
  }
}

bool StrongGraph::is_reachable(Id id) {
  if (is_known_reachable(id)) return true;
  std::unordered_map<Id, Id> towards_id{{id, no_id}};
  for (std::deque<Id> pending{id}; !pending.empty(); pending.pop_front()) {
    for (const auto& [holder, links] : nodes_[pending.front()].holders) {
      if (!towards_id.emplace(holder, pending.front()).second) continue;
      if (!is_known_reachable(holder)) {
        pending.push_back(holder);
        continue;
      }
      for (Id at = holder; at != id; at = towards_id[at]) {
        nodes_[towards_id[at]].anchor = at;
        nodes_[at].anchored.push_back(towards_id[at]);
      }
      return true;
    }
  }
  return false;
}

}  // namespace gclab::play
