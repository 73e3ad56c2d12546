#include "collectors/parts/immix_allocator.hpp"

#include <algorithm>

namespace gclab {

bool ImmixLocal::enter_next_hole(Bytes size) {
  if (size <= largest_small) {
    while (!main_.holes.peek().empty() && main_.holes.peek().size() < size) main_.holes.take();
  } else if (main_.bump.rest().size() * 4 > main_.holes.peek().size()) {
    return false;
  }
  if (main_.holes.peek().size() < size) return false;
  enter(main_, main_.holes.take());
  // The processor follows one hole by itself, but cannot guess where the next is.
  const Range next = main_.holes.peek();
  for (Address at = next.begin; at < std::min(next.end, next.begin + 512_B); at += 64_B) {
    __builtin_prefetch(at.as(), 1);
  }
  return true;
}

void ImmixLocal::enter(Lane& lane, Range hole) {
  const Range filled{lane.hole_begin, lane.bump.cursor};
  allocated += filled.size();
  on_filled(filled);
  space_.memory().unpoison(hole);
  lane.hole_begin = hole.begin;
  lane.bump = {hole.begin, hole.end};
}

bool ImmixLocal::claim_blocks(Lane& lane) {
  const std::size_t most = lane.blocks_to_claim;
  lane.blocks_to_claim = std::min(most * 2, BumpLocal::largest_buffer / block_size);
  // Each lane leaves to the other the blocks that suit it, for as long as it can.
  std::optional<Range> blocks;
  if (&lane == &main_) blocks = space_.claim_recyclable(most);
  if (!blocks) blocks = space_.claim_free(1, most);
  if (!blocks) blocks = space_.claim_recyclable(1);
  if (blocks) lane.holes = {space_.lines(), *blocks};
  return blocks.has_value();
}

Address ImmixLocal::allocate_in(Lane& lane, Bytes size) {
  while (lane.bump.rest().size() < size) {
    if (lane.holes.peek().empty() && !claim_blocks(lane)) return {};
    if (const Range hole = lane.holes.take(); hole.size() >= size) enter(lane, hole);
  }
  return lane.bump.allocate(size);
}

Address ImmixLocal::allocate_slow(Bytes size) {
  if (size <= largest_small) {
    if (const auto address = allocate_in(main_, size)) return address;
    return allocate_in(overflow_, size);
  }
  if (size <= block_size) {
    if (main_.holes.peek().empty()) claim_blocks(main_);
    if (const auto address = ImmixLocal::allocate(size)) return address;
    if (const auto address = allocate_in(overflow_, size)) return address;
    return allocate_in(main_, size);
  }
  if (const auto address = overflow_.bump.allocate(size)) return address;
  const std::size_t blocks = size.round_up(block_size) / block_size;
  // What the object leaves of its blocks serves the next ones.
  const auto run = space_.claim_free(blocks, std::max(blocks, overflow_.blocks_to_claim));
  if (!run) return {};
  overflow_.blocks_to_claim = BumpLocal::largest_buffer / block_size;
  enter(overflow_, *run);
  return overflow_.bump.allocate(size);
}

void ImmixLocal::retire(Lane& lane) {
  const Range rest = lane.bump.rest();
  enter(lane, {});
  const Range whole{rest.begin.round_up(block_size), rest.end.round_down(block_size)};
  if (whole.begin < whole.end) space_.give_back(whole);
  space_.give_back(lane.holes.untouched());
  lane = {};
}

void ImmixLocal::flush() {
  retire(main_);
  retire(overflow_);
}

}  // namespace gclab
