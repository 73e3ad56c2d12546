#include "experiments/figures/panels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "experiments/figures/thinning.hpp"
#include "experiments/statistics/breakdown.hpp"
#include "experiments/statistics/utilization.hpp"

namespace gclab {
namespace {

/// About one for each quarter of a point of a lane's width: more could not be told apart.
constexpr std::size_t points_in_lane = 700;
constexpr double lane_height = 0.72;
constexpr double steps_in_decade = 8;

/// Such as "3 pauses, longest 1.2 ms".
std::string count_and_longest(std::size_t count, std::string_view noun, Duration longest) {
  if (count == 1) return fmt::format("1 {} of {}", noun, to_string(longest));
  return fmt::format("{} {}s up to {}", count, noun, to_string(longest));
}

Panel empty_lane(const Subject& subject, std::string quantity, Axis::Scale scale) {
  Panel lane{.title = subject.name,
             .x = {.includes = {0}},
             .y = {.label = std::move(quantity), .scale = scale},
             .height = lane_height};
  if (subject.shown == nullptr) {
    lane.note = subject.status == Status::ok ? "no time stamps" : outcome_text(subject.status);
  } else {
    lane.x.includes.push_back(seconds(subject.shown->length));
  }
  return lane;
}

Panel pause_lane(const Subject& subject) {
  Panel lane = empty_lane(subject, "pause (ms)", Axis::Scale::logarithmic);
  lane.guides = {{milliseconds(Stall::threshold)}};
  if (subject.shown == nullptr) return lane;
  const Timeline& run = *subject.shown;
  lane.series = {{"pause", Mark::spikes, subject.style, pause_points(run, points_in_lane)},
                 {"stall", Mark::rings, subject.style, stall_points(run, points_in_lane)}};
  const TimelineSummary summary = summarize(run);
  // With both kinds, the longer is the news, and there is room for one.
  if (summary.stall_max > summary.pause_max && !run.stalls.empty()) {
    lane.title += ": " + count_and_longest(run.stalls.size(), "stall", summary.stall_max);
  } else if (!run.pauses.empty()) {
    lane.title += ": " + count_and_longest(run.pauses.size(), "pause", summary.pause_max);
  } else {
    lane.note = "no pauses, and no stall above the line";
  }
  return lane;
}

Panel occupancy_lane(const Subject& subject) {
  Panel lane = empty_lane(subject, "heap (MiB)", Axis::Scale::linear);
  lane.y.includes = {0};
  if (subject.heap > Bytes{}) lane.guides = {{mebibytes(subject.heap)}};
  if (subject.shown == nullptr) return lane;
  lane.series = {
      {"heap in use", Mark::line, subject.style, occupancy_points(*subject.shown, points_in_lane)}};
  if (!lane.has_data()) lane.note = "not recorded";
  std::vector<std::string> facts;
  if (subject.status == Status::oom) {
    facts.emplace_back(outcome_text(subject.status));
    lane.series.push_back({facts.back(), Mark::failure, {}, {{seconds(subject.shown->length), 0}}});
  }
  if (const Bytes leaked = subject.leaked.value_or(Bytes{}); leaked > Bytes{}) {
    facts.push_back(to_string(leaked) + " leaked");
  }
  if (!facts.empty()) lane.title += fmt::format(": {}", fmt::join(facts, ", "));
  return lane;
}

/// Makes one axis of every lane cover what any of them does.
void share_axis(std::vector<Panel>& lanes, Axis Panel::*axis, double Point::*coordinate) {
  std::vector<double> values;
  for (const Panel& lane : lanes) {
    values.insert(values.end(), (lane.*axis).includes.begin(), (lane.*axis).includes.end());
    for (const Series& series : lane.series) {
      if (series.points.empty() || series.mark == Mark::failure) continue;
      const auto [low, high] = std::ranges::minmax(series.points, {}, coordinate);
      values.insert(values.end(), {low.*coordinate, high.*coordinate});
    }
  }
  for (Panel& lane : lanes) (lane.*axis).includes = values;
}

std::vector<Point> percentile_points(const Distribution& samples) {
  std::vector<Point> points;
  const auto add = [&points](double one_in, Duration value) {
    if (value > Duration{}) points.push_back({100 - (100 / one_in), milliseconds(value)});
  };
  const auto count = static_cast<double>(samples.count());
  for (int step = 0;; ++step) {
    const double one_in = std::max(2.0, std::pow(10, (step + 2) / steps_in_decade));
    if (one_in >= count) break;
    add(one_in, samples.at(1 - (1 / one_in)));
  }
  add(count, samples.max());
  return points;
}

/// From 0.1 ms to the length of the shortest run, and at the longest pause, where the curve bends.
std::vector<Duration> utilization_windows(const Subject& subject) {
  Duration run_length = Duration::max();
  Duration longest{};
  for (const Timeline* run : subject.runs) {
    const TimelineSummary summary = summarize(*run);
    run_length = std::min(run_length, run->length);
    longest = std::max({longest, summary.pause_max, summary.stall_max});
  }
  std::vector<Duration> windows{run_length, longest};
  for (int step = 0;; ++step) {
    const Duration window{std::llround(1e5 * std::pow(10, step / steps_in_decade))};
    if (window >= run_length) break;
    windows.push_back(window);
  }
  std::erase_if(windows, [&](Duration window) {
    return window < std::chrono::microseconds{100} || window > run_length;
  });
  std::ranges::sort(windows);
  return windows;
}

}  // namespace

Figure timeline_figure(std::string name, const Scene& scene) {
  std::vector<Panel> pauses;
  std::vector<Panel> heaps;
  for (const Subject& subject : scene.subjects) {
    pauses.push_back(pause_lane(subject));
    heaps.push_back(occupancy_lane(subject));
  }
  share_axis(pauses, &Panel::y, &Point::y);
  if (scene.comparable) {
    share_axis(pauses, &Panel::x, &Point::x);
    share_axis(heaps, &Panel::x, &Point::x);
    share_axis(heaps, &Panel::y, &Point::y);
  }
  Figure figure{.name = std::move(name), .title = scene.name, .columns = 2};
  figure.legend = {{"stop of the world", Mark::spikes},
                   {fmt::format("stall or cascade of frees in one thread, from {} (dotted)",
                                to_string(Stall::threshold)),
                    Mark::rings}};
  for (std::size_t row = 0; row < pauses.size(); ++row) {
    if (row + 1 == pauses.size()) pauses[row].x.label = heaps[row].x.label = "time (s)";
    figure.panels.push_back(std::move(pauses[row]));
    figure.panels.push_back(std::move(heaps[row]));
  }
  return figure;
}

Panel percentile_panel(const Scene& scene, Sampler sampler, std::string quantity) {
  Panel panel{.title = scene.name,
              .x = {"percentile", Axis::Scale::percentile},
              .y = {std::move(quantity) + " (ms)", Axis::Scale::logarithmic}};
  for (const Subject& subject : scene.subjects) {
    panel.series.push_back(
        {subject.name, Mark::curve, subject.style, percentile_points(subject.pooled(sampler))});
  }
  if (!panel.has_data()) panel.note = "none";
  return panel;
}

Panel pause_percentile_panel(const Scene& scene) {
  Panel panel = percentile_panel(scene, pause_lengths, "pause or stall");
  for (Series& stalls : percentile_panel(scene, stall_lengths, "").series) {
    stalls.name += ", stalls";
    stalls.mark = Mark::second_curve;
    panel.series.push_back(std::move(stalls));
  }
  panel.note = panel.has_data() ? "" : "no pauses or stalls";
  return panel;
}

Panel utilization_panel(const Scene& scene, UtilizationKind kind) {
  const bool bounded = kind == UtilizationKind::bounded;
  Panel panel{.title = scene.name,
              .x = {"window (ms)", Axis::Scale::logarithmic},
              .y = {.label = bounded ? "BMU" : "MMU", .includes = {0, 1}}};
  for (const Subject& subject : scene.subjects) {
    if (subject.shown == nullptr || subject.status != Status::ok) continue;
    const std::vector<Duration> windows = utilization_windows(subject);
    Series curve{subject.name, Mark::curve, subject.style};
    for (const Duration window : windows) curve.points.push_back({milliseconds(window), 1});
    for (const Timeline* run : subject.runs) {
      const Utilization utilization{*run};
      for (std::size_t index = 0; index < windows.size(); ++index) {
        const Duration window = windows[index];
        double& worst = curve.points[index].y;
        worst =
            std::min(worst, bounded ? utilization.bounded(window) : utilization.minimum(window));
      }
    }
    panel.series.push_back(std::move(curve));
  }
  if (!panel.has_data()) panel.note = "no run finished";
  return panel;
}

bool has_heap_map(const Subject& subject) {
  return subject.shown != nullptr && !subject.shown->heap_maps.empty();
}

Panel heap_map_panel(const Scene& scene, const Subject& subject) {
  constexpr int columns = 80;
  constexpr std::size_t rows = 128;
  const std::vector<HeapMap>& maps = subject.shown->heap_maps;
  const Duration first = maps.front().time;
  const Duration step = std::max((subject.shown->length - first) / columns, Duration{1000});
  Series grid{"occupancy", Mark::heat};
  for (int column = 0; column < columns; ++column) {
    const Duration time = first + (step * column) + (step / 2);
    const auto& blocks =
        std::prev(std::ranges::upper_bound(maps, time, {}, &HeapMap::time))->occupancy;
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t begin = row * blocks.size() / rows;
      const std::size_t end =
          std::min(std::max((row + 1) * blocks.size() / rows, begin + 1), blocks.size());
      double sum = 0;
      for (std::size_t block = begin; block < end; ++block) sum += blocks[block];
      grid.points.push_back({.x = seconds(time),
                             .y = (static_cast<double>(row) + 0.5) * 100 / rows,
                             .percent = sum / std::max(static_cast<double>(end - begin), 1.0)});
    }
  }
  return Panel{.title = scene.name + ": " + subject.name,
               .x = {.label = "time (s)", .includes = {0}},
               .y = {.label = "place in the heap (%)", .includes = {0}},
               .series = {std::move(grid)}};
}

}  // namespace gclab
