#pragma once

// Snapshot-at-the-beginning marking on blocks and lines, beside the mutators; the algorithm is in
// parts/concurrent/concurrent_immix.hpp. Objects stay where they are, so loads need no barrier, and
// only a fallback stop can undo fragmentation.

#include "collectors/parts/concurrent/concurrent_local.hpp"

namespace gclab {

class ConcurrentMark : public ConcurrentImmix {
 public:
  static CollectorInfo info() {
    return {.name = "concurrent-mark",
            .summary = "Concurrent snapshot marking and sweeping, on blocks and lines",
            .traits = {.moves = true, .concurrent = true},
            .options = {threads_option()}};
  }

  using ConcurrentImmix::ConcurrentImmix;

 protected:
  std::unique_ptr<Marking> make_marking(std::uint64_t mark, MarkingTotals& totals) override;
};

}  // namespace gclab
