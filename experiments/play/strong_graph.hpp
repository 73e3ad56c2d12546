#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <vector>

namespace gclab::play {

/// The number of a script's name, in the order of definition.
using Id = std::uint32_t;
inline constexpr Id no_id = std::numeric_limits<Id>::max();

/// Says what is reachable in a graph that keeps changing.
///
/// A question about a node that is no root searches backwards from it, and the path found is kept
/// until one of its links goes. So a script that grows a long list at its far end stays linear.
class StrongGraph {
 public:
  void add_node() { nodes_.emplace_back(); }
  /// A link from no_id is a root. Links may be repeated.
  void link(Id from, Id to);
  void unlink(Id from, Id to);
  bool is_reachable(Id id);

 private:
  struct Node {
    std::uint32_t roots = 0;
    /// The next node on a kept path to a root, if there is such a path.
    Id anchor = no_id;
    /// Those whose anchor this is, or once was.
    std::vector<Id> anchored;
    std::map<Id, std::uint32_t> holders;
  };

  bool is_known_reachable(Id id) const {
    return nodes_[id].roots > 0 || nodes_[id].anchor != no_id;
  }
  void forget_paths_through(Id id);

  std::vector<Node> nodes_;
};

}  // namespace gclab::play
