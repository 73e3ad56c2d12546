#pragma once

#include <optional>

#include "collectors/parts/bump_space.hpp"
#include "collectors/parts/immix_space.hpp"

namespace gclab {

/// The mutator's half of a collector on an ImmixSpace. Small objects fill the holes in order. A
/// medium one that does not fit goes to a second, overflow, hole, so that no small hole is skipped
/// for its sake. One larger than a block takes a run of free blocks.
class ImmixLocal : public CollectorLocal {
 public:
  explicit ImmixLocal(ImmixSpace& space) : space_(space) {}

  [[gnu::always_inline]] Address allocate(Bytes size) override {
    if (const auto address = main_.bump.allocate(size)) [[likely]] {
      return address;
    }
    // Holes can be as short as one object, so the next is found without the runtime's slow path.
    if (!enter_next_hole(size)) return {};
    return main_.bump.allocate(size);
  }
  Address allocate_slow(Bytes size) override;
  void flush() override;

 protected:
  /// Tells of each stretch that this thread has filled with objects, once they have their headers.
  virtual void on_filled(Range objects) { space_.note_objects(objects); }

 private:
  static constexpr Bytes largest_small = 512_B;

  struct Lane {
    BumpPointer bump;
    Address hole_begin;
    Holes holes;
    /// Doubles with each claim, so that hundreds of threads fit a small heap.
    std::size_t blocks_to_claim = 1;
  };

  bool enter_next_hole(Bytes size);
  void enter(Lane& lane, Range hole);
  /// Skips to the next hole that fits, and claims blocks as needed.
  Address allocate_in(Lane& lane, Bytes size);
  bool claim_blocks(Lane& lane);
  void retire(Lane& lane);

  Lane main_, overflow_;
  ImmixSpace& space_;
};

}  // namespace gclab
