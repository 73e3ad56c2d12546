#include "experiments/logs/stop.hpp"

#include <algorithm>

namespace gclab {

std::string_view LoggedStop::name() const {
  if (pause.kind == CollectionKind::young) return "Pause Young";
  return pause.kind == CollectionKind::full ? "Pause Full" : "Pause Remark";
}

std::string_view LoggedStop::cause() const {
  const Cause cause = collections.empty() ? Cause::collector_request : collections.front().cause;
  if (cause == Cause::allocation_failure) return "Allocation Failure";
  return cause == Cause::explicit_request ? "System.gc()" : "Ergonomics";
}

std::vector<LoggedStop> logged_stops(const Timeline& timeline) {
  std::vector<LoggedStop> stops;
  stops.reserve(timeline.pauses.size());
  for (const Pause& pause : timeline.pauses) {
    stops.push_back({pause, std::ranges::equal_range(timeline.collections, stops.size(), {},
                                                     &Collection::pause)});
  }
  return stops;
}

}  // namespace gclab
