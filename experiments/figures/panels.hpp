#pragma once

// The panels that are drawn from timelines, wherever those came from.

#include <optional>
#include <string>

#include "experiments/figures/figure.hpp"
#include "experiments/figures/scene.hpp"

namespace gclab {

/// A row for each subject: its pauses and stalls over time, and beside them its heap occupancy.
Figure timeline_figure(std::string name, const Scene& scene);

/// Each curve runs from the median to the highest percentile that its samples support, which is
/// their maximum.
Panel percentile_panel(const Scene& scene, Sampler sampler, std::string quantity);

/// Percentiles of pauses, with those of stalls as second curves.
Panel pause_percentile_panel(const Scene& scene);
LegendEntry stall_curve_legend();

enum class UtilizationKind : std::uint8_t { minimum, bounded };

/// The worst over each subject's runs.
Panel utilization_panel(const Scene& scene, UtilizationKind kind);

/// Occupancy by block over time, if the run shown recorded any.
std::optional<Panel> heap_map_panel(const Scene& scene, const Subject& subject);

}  // namespace gclab
