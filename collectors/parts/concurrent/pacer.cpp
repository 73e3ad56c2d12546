#include "collectors/parts/concurrent/pacer.hpp"

#include <algorithm>

namespace gclab {
namespace {

/// Shares of the room at the snapshot. Nothing is due in the first, in which collector threads wake
/// and get ahead. All the expected work is due by the second, and the rest covers a wrong guess.
constexpr double grace = 0.08, planned = 0.8;
/// How much longer than the last a cycle may take before mutators must assist.
constexpr double margin = 3;

double as_number(Bytes bytes) { return static_cast<double>(bytes.count); }

}  // namespace

Pacer::Pacer(Bytes capacity)
    : capacity_(capacity),
      trigger_(capacity.count / 2),
      headroom_(capacity.count),
      last_end_{Clock::now(), capacity} {}

void Pacer::at_snapshot(const Reading& now, std::uint64_t pieces_done) {
  // With no history, guess that half of the heap's contents is live, in objects of a few fields.
  constexpr Bytes first_guess_for_a_piece = 32_KiB;
  snapshot_ = now;
  pieces_at_snapshot_ = pieces_done;
  expected_pieces_ = static_cast<double>(
      last_pieces_ != 0 ? last_pieces_ : (capacity_ - now.room) / first_guess_for_a_piece + 1);
}

std::uint64_t Pacer::pieces_due(Bytes room) const {
  const double left =
      (as_number(std::min(room, snapshot_.room)) + 1) / (as_number(snapshot_.room) + 1);
  // Past the plan, the work is doubled each time that the room is halved.
  const double share =
      1 - left <= planned ? (1 - left - grace) / (planned - grace) : (1 - planned) / left;
  return pieces_at_snapshot_ + static_cast<std::uint64_t>(std::max(share, 0.0) * expected_pieces_);
}

void Pacer::after_cycle(const Reading& now, const Effort& effort, bool was_needed) {
  const Bytes yield = now.allocated - last_end_.allocated;
  const Bytes not_live = capacity_ - std::min(capacity_, effort.marked);
  const Bytes headroom = std::min(not_live, now.room + (now.allocated - snapshot_.allocated));
  // A sudden rise is believed at once, and a fall by degrees.
  if (now.time > last_end_.time) {
    allocation_rate_ =
        std::max(as_number(yield) / seconds(now.time - last_end_.time), allocation_rate_ / 2);
  }
  const double needed = margin * allocation_rate_ * seconds(effort.busy) / effort.cores / planned;

  trigger_ = static_cast<std::uint64_t>(
      std::clamp(needed, as_number(headroom) / 8, as_number(headroom) / 2));
  headroom_ = headroom.count;
  last_pieces_ = (effort.pieces - pieces_at_snapshot_) * 17 / 16;
  last_end_ = now;
  // Judged by what could be allocated, since room in holes that are too small is no use.
  const bool was_futile = yield * 16 < not_live || yield * 64 < capacity_;
  if (was_needed || !was_futile) futile_cycles_ = was_futile ? futile_cycles_ + 1 : 0;
}

void Pacer::after_compaction(const Reading& now) {
  trigger_ = now.room.count / 2;
  headroom_ = now.room.count;
  last_end_ = now;
  futile_cycles_ = now.room * 32 < capacity_ ? most_futile_cycles : 0;
}

}  // namespace gclab
