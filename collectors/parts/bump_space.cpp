#include "collectors/parts/bump_space.hpp"

#include <utility>

namespace gclab {

std::optional<Range> BumpSpace::claim(Bytes least, Bytes most) {
  Address begin = top_;
  Address end;
  do {
    if (begin + least > range_.end) return {};
    end = std::min(begin + most, range_.end);
  } while (!top_.compare_exchange_weak(begin, end));
  memory_.unpoison({begin, end});
  return Range{begin, end};
}

bool BumpSpace::take_back(Range unused) {
  return top_.compare_exchange_strong(unused.end, unused.begin);
}

Address BumpBuffer::allocate_slow(Bytes size, Range* filler) {
  if (const auto address = bump_.allocate(size)) return address;

  constexpr Bytes smallest = 1_KiB;
  const Bytes wanted =
      std::min(std::max(claimed_since_retired_, smallest), largest_).round_down(object_alignment);
  const Bytes rest = bump_.rest().size();
  const bool worth_keeping = rest > claimed_since_waste_ / waste_ratio && !return_rest();
  const Range gap = worth_keeping ? Range{} : drop_rest();
  if (filler != nullptr) *filler = gap;

  const auto claimed = space_.claim(size, worth_keeping ? size : std::max(size, wanted));
  if (!claimed) return {};
  claimed_since_retired_ += claimed->size();
  claimed_since_waste_ += claimed->size();
  unreported_ += claimed->size();
  if (!worth_keeping) bump_ = {claimed->begin + size, claimed->end};
  return claimed->begin;
}

Range BumpBuffer::retire() {
  claimed_since_retired_ = {};
  return drop_rest();
}

bool BumpBuffer::return_rest() {
  if (bump_.rest().empty() || !space_.take_back(bump_.rest())) return false;
  unreported_ -= std::exchange(bump_, {}).rest().size();
  return true;
}

Range BumpBuffer::drop_rest() {
  return_rest();
  const Range gap = std::exchange(bump_, {}).rest();
  fill(gap);
  unreported_ -= gap.size();
  claimed_since_waste_ = {};
  return gap;
}

Bytes BumpBuffer::take_allocated() {
  return std::exchange(unreported_, bump_.rest().size()) - bump_.rest().size();
}

}  // namespace gclab
