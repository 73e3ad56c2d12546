// What a result was measured with: build, machine, parameters and options.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "experiments/report/sections.hpp"
#include "experiments/report/wording.hpp"

namespace gclab::presentation {
namespace {

/// Every value that each name took, as `heap=2x,4x threads=1`.
class ValuesSeen {
 public:
  void note(const std::string& owner, const Assignments& assignments) {
    for (const auto& [name, value] : assignments) {
      std::vector<std::string>& values = seen_[owner][name];
      if (std::ranges::count(values, value) == 0) values.push_back(value);
    }
  }

  void add_rows(Table& table) const {
    for (const auto& [owner, names] : seen_) {
      Assignments joined;
      for (const auto& [name, values] : names)
        joined[name] = fmt::to_string(fmt::join(values, ","));
      table.rows.push_back({owner, assignments_text(joined)});
    }
  }

 private:
  std::map<std::string, std::map<std::string, std::vector<std::string>>> seen_;
};

}  // namespace

void add_setup(Page& page, std::span<const Input<ResultFolder>> folders) {
  page.section("Setup");
  for (const auto& [path, name, results] : folders) {
    Table table{{name, fmt::format("suite {}, {}", results.suite,
                                   counted(results.invocations.size(), "invocation"))},
                2};
    std::map<std::string, std::set<std::string>> facts;
    for (const Provenance& provenance : results.provenances) {
      for (const auto* part : {&provenance.build, &provenance.machine}) {
        for (const auto& [fact, value] : *part) facts[fact].insert(value);
      }
    }
    for (const auto& [fact, values] : facts)
      table.rows.push_back({fact, fmt::to_string(fmt::join(values, "; "))});
    ValuesSeen workloads;
    ValuesSeen collectors;
    for (const Invocation& run : results.invocations) {
      workloads.note(run.configuration.workload, conditions_of(run));
      collectors.note(run.configuration.collector, settings_of(run));
      collectors.note(run.configuration.collector, {{"warmup", std::to_string(run.warmup)}});
    }
    workloads.add_rows(table);
    collectors.add_rows(table);
    for (const auto& [collector, peer] : results.peers) {
      table.rows.push_back({collector + " ran on", peer.version + ", with " + peer.flags});
    }
    page.table(table);
  }
}

}  // namespace gclab::presentation
