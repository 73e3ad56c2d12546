#include "collectors/concurrent_mark/concurrent_mark.hpp"

namespace gclab {

std::unique_ptr<Marking> ConcurrentMark::make_marking(std::uint64_t mark, MarkingTotals& totals) {
  return std::make_unique<ConcurrentLineMarking<LineMarking<false, true>>>(space_, mark, totals);
}

}  // namespace gclab
