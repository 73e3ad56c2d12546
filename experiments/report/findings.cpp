#include "experiments/report/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "experiments/report/wording.hpp"

namespace gclab::presentation {
namespace {

void find_leaks_and_failures(const Study& study, Findings& findings) {
  for (const std::string& system : study.systems) {
    std::vector<const Case*> leaks;
    Bytes most_leaked;
    std::map<Status, std::vector<const Case*>> failures;
    for (const Case& one : study.cases) {
      const Cell* cell = one.find(system);
      if (cell == nullptr) continue;
      if (const Bytes leaked = cell->subject.leaked.value_or(Bytes{}); leaked > Bytes{}) {
        leaks.push_back(&one);
        most_leaked = std::max(most_leaked, leaked);
      }
      if (!cell->finished()) failures[cell->subject.status].push_back(&one);
    }
    if (!leaks.empty()) {
      findings.push_back(fmt::format("{} leaks {}{} on {}.", system,
                                     leaks.size() > 1 ? "up to " : "", to_string(most_leaked),
                                     cases_text(study, leaks)));
    }
    for (const auto& [status, cases] : failures) {
      findings.push_back(fmt::format("{} {}{} on {}.", system, status == Status::oom ? "ran " : "",
                                     outcome_text(status), cases_text(study, cases)));
    }
  }
}

}  // namespace

Findings add_findings(Page& page, const Study& study) {
  Findings findings;
  const std::optional<Ranking> ranking = find_ranking(study, findings);
  const Table verdicts = find_verdicts(study, findings);
  if (std::ranges::any_of(study.cases, &Case::is_replay)) {
    findings.emplace_back(
        "A replay lacks its program's own work, so its time here is that of collection: pauses, "
        "stalls and the CPU time of collector threads.");
  }
  find_latency_causes(study, findings);
  find_leaks_and_failures(study, findings);

  page.list(findings);
  if (ranking) {
    page.figure(ranking->figure);
    page.paragraph(fmt::format(
        "Ratios are geometric means over {}, with 95% confidence intervals. The ideal is the least "
        "that a workload cost outside pauses, on any collector and heap. A workload that serves "
        "requests at a set rate is judged by latency instead, and is not in these means.",
        counted(ranking->cases, "case")));
  }
  page.table(verdicts);
  if (!verdicts.rows.empty()) page.paragraph(significance_note);
  return findings;
}

}  // namespace gclab::presentation
