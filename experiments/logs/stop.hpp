#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/events.hpp"

namespace gclab {

/// A pause with the collections made in it: one event of a log, and one slice of a trace.
struct LoggedStop {
  const Pause& pause;
  /// Usually one; none if the world was stopped for another reason.
  std::span<const Collection> collections;

  /// HotSpot's words, such as `Pause Young` and `Allocation Failure`.
  std::string_view name() const;
  std::string_view cause() const;
};

std::vector<LoggedStop> logged_stops(const Timeline& timeline);

}  // namespace gclab
