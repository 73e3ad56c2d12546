#include "experiments/peers/hotspot_output.hpp"

#include <algorithm>
#include <sstream>

#include "experiments/jvm_logs/reader.hpp"

namespace gclab {
namespace {

using Measurements = std::map<std::string, std::vector<std::int64_t>>;

Measurements read_measurements(const std::string& text) {
  Measurements measurements;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words{line};
    std::string mark;
    std::string name;
    if (!(words >> mark >> name) || mark != "measured") continue;
    std::vector<std::int64_t>& numbers = measurements[name];
    for (std::int64_t number = 0; words >> number;) numbers.push_back(number);
  }
  return measurements;
}

/// The parts of pauses or stalls that lie in a window, timed from its start.
template <typename Event>
std::vector<Event> within(const std::vector<Event>& events, Duration start, Duration length) {
  std::vector<Event> kept;
  for (Event event : events) {
    const Duration end = std::min(event.start + event.length - start, length);
    event.start = std::max(event.start - start, Duration::zero());
    event.length = end - event.start;
    if (event.length > Duration::zero()) kept.push_back(event);
  }
  return kept;
}

/// Leaves out the JVM's start, the warm-up and the collection that empties the heap.
Timeline timed_part(const Timeline& whole, Duration start, Duration length) {
  Timeline part{.length = length,
                .pauses = within(whole.pauses, start, length),
                .stalls = within(whole.stalls, start, length),
                .threads = whole.threads};
  for (const Occupancy& sample : whole.occupancy) {
    if (sample.time < start || sample.time > start + length) continue;
    part.occupancy.push_back({sample.time - start, sample.used});
  }
  return part;
}

}  // namespace

Iteration read_hotspot_output(const std::string& measured, const std::string& gc_log) {
  Measurements measurements = read_measurements(measured);
  const auto time = [&](const char* name) { return Duration{measurements.at(name).at(0)}; };
  const auto count = [&](const char* name) {
    return static_cast<std::uint64_t>(measurements.at(name).at(0));
  };
  std::istringstream log_text{gc_log};
  const GcLog log = read_gc_log(log_text, "HotSpot's GC log");

  Iteration iteration{
      .checksum = count("checksum"),
      .wall = time("wall"),
      .cpu = time("cpu"),
      .allocated = {count("allocated")},
      .peak_rss = {count("peak_rss")},
      .timeline = timed_part(log.timeline, time("start") - log.origin, time("wall"))};
  for (const Occupancy& sample : iteration.timeline.occupancy) {
    iteration.peak_heap = std::max(iteration.peak_heap, sample.used);
  }
  for (const std::int64_t latency : measurements["latencies"]) {
    iteration.timeline.latencies.emplace_back(latency);
  }
  return iteration;
}

}  // namespace gclab
