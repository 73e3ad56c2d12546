#include "experiments/play/strong_graph.hpp"

#include <deque>
#include <unordered_map>
#include <utility>

namespace gclab::play {

void StrongGraph::link(Link from, Id to) {
  ++(from.holder == no_id ? nodes_[to].roots : nodes_[to].holders[from]);
}

void StrongGraph::unlink(Link from, Id to) {
  Node& node = nodes_[to];
  if (from.holder == no_id) {
    --node.roots;
  } else if (--node.holders[from] == 0) {
    node.holders.erase(from);
    if (node.anchor == from) node.anchor = {};
  }
  if (!is_known_reachable(to) && !node.anchored.empty()) forget_paths_through(to);
}

void StrongGraph::forget_paths_through(Id id) {
  std::vector<Id> lost{id};
  while (!lost.empty()) {
    const Id anchor = lost.back();
    lost.pop_back();
    for (const Id dependent : std::exchange(nodes_[anchor].anchored, {})) {
      if (nodes_[dependent].anchor.holder != anchor) continue;
      nodes_[dependent].anchor = {};
      if (nodes_[dependent].roots == 0) lost.push_back(dependent);
    }
  }
}

bool StrongGraph::is_reachable(Id id) {
  if (is_known_reachable(id)) return true;
  std::unordered_map<Id, std::pair<Link, Id>> towards_id{{id, {}}};
  for (std::deque<Id> pending{id}; !pending.empty(); pending.pop_front()) {
    for (const auto& [link, times] : nodes_[pending.front()].holders) {
      if (!towards_id.try_emplace(link.holder, link, pending.front()).second) continue;
      if (!is_known_reachable(link.holder)) {
        pending.push_back(link.holder);
        continue;
      }
      for (Id at = link.holder; at != id; at = towards_id[at].second) {
        const auto [way, next] = towards_id[at];
        nodes_[next].anchor = way;
        nodes_[at].anchored.push_back(next);
      }
      return true;
    }
  }
  return false;
}

}  // namespace gclab::play
