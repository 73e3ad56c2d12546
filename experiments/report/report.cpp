#include "experiments/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "experiments/report/report_folder.hpp"
#include "experiments/report/sections.hpp"
#include "experiments/report/wording.hpp"
#include "experiments/results/checksums.hpp"

namespace gclab::presentation {
namespace {

void append(std::vector<std::string>& list, const std::vector<std::string>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

std::string report_title(const ReportInputs& inputs) {
  std::vector<std::string> names;
  names.reserve(inputs.folders.size());
  for (const auto& folder : inputs.folders)
    names.push_back(inputs.folders.size() == 1 ? folder.content.suite : folder.name);
  if (inputs.logs.size() > 2) {
    names.push_back(counted(inputs.logs.size(), "GC log"));
  } else {
    for (const auto& log : inputs.logs) names.push_back(log.name);
  }
  return "gclab report: " + listed(names);
}

/// A log has its collector's colour, unless that would not tell it from another log.
std::string colour_key(const Input<GcLog>& log, std::span<const Input<GcLog>> logs) {
  const std::string& collector = log.content.collector;
  const auto is_alike = [&](const Input<GcLog>& other) {
    return other.content.collector == collector;
  };
  if (collector.empty() || std::ranges::count_if(logs, is_alike) > 1) return log.name;
  constexpr std::string_view own = "gclab ";
  return collector.starts_with(own) ? collector.substr(own.size()) : "hotspot:" + collector;
}

Palette report_palette(const ReportInputs& inputs) {
  std::vector<std::string> names;
  for (const auto& folder : inputs.folders) {
    for (const Invocation& run : folder.content.invocations)
      names.push_back(run.configuration.collector);
  }
  for (const auto& log : inputs.logs) names.push_back(colour_key(log, inputs.logs));
  return Palette{names};
}

Scene log_scene(std::span<const Input<GcLog>> logs, const Palette& palette) {
  Scene scene{.name = "GC logs", .comparable = false};
  for (const auto& input : logs) {
    const GcLog& log = input.content;
    scene.subjects.push_back(
        {.name = input.name,
         .style = palette.style_of(colour_key(input, logs)),
         .runs = {&log.timeline},
         .shown = log.has_times ? &log.timeline : nullptr,
         .threads = std::max(static_cast<int>(log.timeline.threads.size()), 1)});
  }
  return scene;
}

Findings add_conclusions(Page& page, const ReportInputs& inputs, const Study& study,
                         const Palette& palette) {
  const std::span folders{inputs.folders};
  page.section(folders.size() > 1 ? "What changed" : "Findings");
  page.warnings(warnings_about(inputs));
  Findings findings;
  if (folders.size() == 1) findings = add_findings(page, study);
  if (folders.size() > 1) {
    findings = add_changes(page, study, folders);
    page.section("Findings in " + folders.back().name);
    add_findings(page, arrange(folders.last(1), palette));
  }
  if (!inputs.logs.empty()) append(findings, add_log_findings(page, inputs.logs));
  return findings;
}

Findings compose_report(const ReportInputs& inputs, const std::filesystem::path& out) {
  const ReportFolder folder{out, inputs};
  const Palette palette = report_palette(inputs);
  const Study study = arrange(inputs.folders, palette);
  Page page{report_title(inputs)};
  Findings findings = add_conclusions(page, inputs, study, palette);

  std::vector<Scene> scenes;
  if (!study.cases.empty()) {
    add_latency(page, study);
    add_sweeps(page, study, add_cycle_study(page, study));
    const std::vector<const Case*> chosen = cases_in_detail(study);
    page.section("Case by case");
    if (chosen.size() < study.cases.size()) {
      page.paragraph(
          fmt::format("From here on the figures show {} of the {} cases, evenly chosen. The tables "
                      "have them all.",
                      chosen.size(), study.cases.size()));
    }
    add_times_by_case(page, chosen);
    for (const Case* one : chosen) scenes.push_back(one->scene());
  }
  if (!inputs.logs.empty()) scenes.push_back(log_scene(inputs.logs, palette));
  add_scenes(page, scenes);
  if (!study.cases.empty()) {
    add_tables(page, study);
    add_setup(page, inputs.folders);
  }
  folder.write(page);
  return findings;
}

}  // namespace
}  // namespace gclab::presentation

namespace gclab {

std::vector<std::string> warnings_about(const ReportInputs& inputs) {
  std::vector<std::string> warnings;
  for (const auto& [path, name, results] : inputs.folders) {
    presentation::append(warnings, checksum_disagreements(results.invocations));
    if (results.invocations.size() < results.planned) {
      warnings.push_back(
          fmt::format("{} has only {} of its {} invocations; run its suite again to resume.", name,
                      results.invocations.size(), results.planned));
    }
    std::set<Provenance::Facts> builds;
    for (const Provenance& provenance : results.provenances) builds.insert(provenance.build);
    if (results.provenances.size() > 1) {
      warnings.push_back(fmt::format("{} holds results from several {}; see Setup.", name,
                                     builds.size() > 1 ? "builds" : "machines"));
    }
    std::set<std::string> failed;
    for (const Invocation& run : results.invocations) {
      if (run.status != Status::crash && run.status != Status::timeout) continue;
      const std::string what = fmt::format("{} {} on {}", run.configuration.collector,
                                           outcome_text(run.status), run.configuration.workload);
      if (failed.insert(what).second) warnings.push_back(what + ": " + run.failure);
    }
  }
  for (const auto& log : inputs.logs) presentation::append(warnings, log.content.warnings);
  return warnings;
}

std::vector<std::string> write_report(const ReportInputs& inputs,
                                      const std::filesystem::path& out) {
  return presentation::compose_report(inputs, out);
}

std::vector<std::string> write_report(std::span<const std::filesystem::path> inputs,
                                      const std::filesystem::path& out) {
  return write_report(read_report_inputs(inputs), out);
}

}  // namespace gclab
