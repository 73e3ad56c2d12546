#pragma once

// The spaces of the generational collector, and the policies that HotSpot has for them.
//
//   | tables | old                      | Eden            | survivor | survivor |
//
// While the old generation could not take what a young collection would promote, the next
// collection has to be a full one anyway. Until then Eden takes all the free space:
//
//   | tables | old (full)        | Eden                                         |

#include <array>
#include <string>
#include <vector>

#include "collectors/parts/bump_space.hpp"
#include "collectors/parts/forwarding.hpp"
#include "runtime/heap.hpp"

namespace gclab {

using AgeTable = std::array<Bytes, header_bits::max_age + 1>;

class Generations {
 public:
  static std::vector<Setting> options();

  /// Takes the rest of the heap's memory. Throws InputError.
  Generations(HeapMemory& memory, Bytes heap_size, const Settings& options);

  /// Where the young generation starts when there is one. Null is below it.
  Address young_begin() const { return young_.begin; }
  Range young() const { return young_; }
  /// From the start of the old generation to the end of the last object.
  Range occupied() const;
  Bytes pretenure_size() const { return pretenure_size_; }
  int tenuring_threshold() const { return tenuring_threshold_; }

  bool starts_old(Bytes size) const;
  bool has_young_generation() const { return !merged_; }
  bool promotion_is_likely_to_fit() const;

  /// After a young collection: empties Eden and swaps the survivor spaces.
  void flip(const AgeTable& survivors, Bytes promoted, Collection& record);
  /// After a full one, which found `young_survivors` among the objects that were last allocated.
  void rearrange(Address old_top, Bytes young_survivors, Bytes wanted);
  /// What a young collection would have found in Eden.
  Range recently_allocated() const;

  std::vector<SpaceUsage> usage() const;
  std::string space_of(ObjectRef object) const;

  BumpSpace old, eden, from_survivor, to_survivor;

 private:
  void lay_out(Address old_top);

  const HeapMemory& memory_;
  Bytes nominal_old_, eden_size_, survivor_size_;
  Range young_;
  Bytes pretenure_size_;
  int max_tenuring_threshold_;
  int tenuring_threshold_;
  Bytes expected_promotion_;
  bool merged_ = false;
};

}  // namespace gclab
