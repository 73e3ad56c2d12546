#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "collectors/parts/counting/count_word.hpp"
#include "runtime/stopped_world.hpp"

namespace gclab {

/// Checks counts against the references that they stand for.
class CountAudit {
 public:
  void add(ObjectRef target) {
    if (target) targets_.push_back(target);
  }

  void add(std::span<const ObjectRef> targets) {
    targets_.insert(targets_.end(), targets.begin(), targets.end());
  }

  /// For after a trace that has freed objects, and left the counts that they held.
  void allow_excess() { allows_excess_ = true; }

  /// A count of `stuck` or more stands for any number. Throws BrokenInvariant.
  void check(const StoppedWorld& world, std::uint64_t stuck = CountWord::stuck) {
    std::ranges::sort(targets_);
    std::size_t matched = 0;
    world.heap().collector().for_each_object(world, [&](ObjectRef object) {
      const std::size_t references = std::ranges::equal_range(targets_, object).size();
      const std::uint64_t count = reference_count(object);
      matched += references;
      if (count == references || count >= stuck || (allows_excess_ && count > references)) return;
      throw BrokenInvariant{"an object has a count of " + std::to_string(count) + ", but " +
                                std::to_string(references) + " counted references",
                            object};
    });
    if (matched != targets_.size()) throw BrokenInvariant{"a counted reference leads to no object"};
  }

 private:
  std::vector<ObjectRef> targets_;
  bool allows_excess_ = false;
};

}  // namespace gclab
