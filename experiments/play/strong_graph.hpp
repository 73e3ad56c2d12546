#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <map>
#include <vector>

namespace gclab::play {

/// The number of a script's name, in the order of definition.
using Id = std::uint32_t;
inline constexpr Id no_id = std::numeric_limits<Id>::max();

/// One end of a reference from one name to another. A link from no_id is a root.
struct Link {
  enum class Kind : std::uint8_t { field, loader_of_class, static_field, constant };

  auto operator<=>(const Link&) const = default;

  Id holder = no_id;
  Kind kind = Kind::field;
  std::uint32_t field = 0;
};

/// Says what is reachable in a graph that keeps changing.
///
/// A question about a node that is no root searches backwards from it, and the path found is kept
/// until one of its links goes. So a script that grows a long list at its far end stays linear.
class StrongGraph {
 public:
  void add_node() { nodes_.emplace_back(); }
  /// Links may be repeated.
  void link(Link from, Id to);
  void unlink(Link from, Id to);
  bool is_reachable(Id id);
  /// The last link of a path from a root, for a node that is no root and was found reachable.
  Link way_to(Id id) const { return nodes_[id].anchor; }

 private:
  struct Node {
    std::uint32_t roots = 0;
    /// The last link of a kept path from a root, if there is such a path.
    Link anchor;
    /// Those whose anchor this is, or once was.
    std::vector<Id> anchored;
    std::map<Link, std::uint32_t> holders;
  };

  bool is_known_reachable(Id id) const {
    return nodes_[id].roots > 0 || nodes_[id].anchor.holder != no_id;
  }
  void forget_paths_through(Id id);

  std::vector<Node> nodes_;
};

}  // namespace gclab::play
