#pragma once

// `refcount`, and one idea more: a cycle becomes garbage only when one of its objects loses a
// reference and keeps a count. Such objects are candidates, and once the heap has grown enough, a
// stop searches from them by trial deletion (parts/counting/trial_deletion.hpp).

#include "collectors/refcount/refcount.hpp"

namespace gclab {

class RefcountCycles : public Refcount {
 public:
  static CollectorInfo info() {
    return {.name = "refcount-cycles",
            .summary = "Immediate reference counts, and trial deletion for cycles",
            .options = {Candidates::trigger_option()}};
  }

  RefcountCycles(Heap& heap, const Settings& options)
      : Refcount(heap, options, /*finds_cycles=*/true) {}
};

}  // namespace gclab
