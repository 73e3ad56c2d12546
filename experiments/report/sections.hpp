#pragma once

// The parts of the page, in their order. Those that conclude something return it, a sentence each.

#include <span>
#include <string>
#include <vector>

#include "experiments/report/inputs.hpp"
#include "experiments/report/page.hpp"
#include "experiments/report/study.hpp"

namespace gclab::presentation {

using Findings = std::vector<std::string>;

/// Each later folder against the first. `study` is of all `folders`.
Findings add_changes(Page& page, const Study& study, std::span<const Input<ResultFolder>> folders);

/// Who won, where, and whether by a significant margin. `study` is of one folder.
Findings add_findings(Page& page, const Study& study);

Findings add_log_findings(Page& page, std::span<const Input<GcLog>> logs);

/// Request latency beside pauses, stalls and CPU cost, if a workload serves requests.
void add_latency(Page& page, const Study& study);

/// Counting against tracing, if the suite sweeps the share of cycles. Returns the axes it shows.
std::vector<std::string> add_cycle_study(Page& page, const Study& study);

/// A section for heap size, for threads and for each parameter or option that was swept, but for
/// those already `shown`.
void add_sweeps(Page& page, const Study& study, std::span<const std::string> shown);

/// The cases that get figures of their own: all, or an even choice from a large suite.
std::vector<const Case*> cases_in_detail(const Study& study);

void add_times_by_case(Page& page, std::span<const Case* const> cases);

/// Timelines, percentiles, utilisation, phases and heap maps.
void add_scenes(Page& page, std::span<const Scene> scenes);

void add_tables(Page& page, const Study& study);

void add_setup(Page& page, std::span<const Input<ResultFolder>> folders);

}  // namespace gclab::presentation
