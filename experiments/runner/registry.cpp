#include "collectors/all.hpp"
#include "experiments/runner/program.hpp"
#include "experiments/runner/runner.hpp"
#include "runtime/suggest.hpp"
#include "workloads/all.hpp"

namespace gclab {
namespace {

struct RegisteredCollector {
  std::string name;
  CollectorType type;
  std::vector<ProgramFactory> programs;
};

const std::vector<RegisteredCollector>& registered_collectors() {
  static const auto collectors = [] {
    std::vector<RegisteredCollector> found;
    AllCollectors::for_each([&]<class C>(std::type_identity<C>) {
      found.push_back({C::info().name, CollectorType::of<C>(), programs_for<MutatorFor<C>>()});
    });
    return found;
  }();
  return collectors;
}

const std::vector<WorkloadInfo>& registered_workloads() {
  static const auto workloads = [] {
    std::vector<WorkloadInfo> found;
    AllWorkloads::for_each([&]<class W>(std::type_identity<W>) { found.push_back(W::info()); });
    return found;
  }();
  return workloads;
}

}  // namespace

std::vector<CollectorInfo> all_collectors() {
  std::vector<CollectorInfo> infos;
  for (const auto& collector : registered_collectors()) infos.push_back(collector.type.info);
  return infos;
}

std::vector<WorkloadInfo> all_workloads() { return registered_workloads(); }

const CollectorType& find_collector_type(std::string_view name) {
  return find_named("collector", name, registered_collectors()).type;
}

const CollectorInfo& find_collector(std::string_view name) {
  return find_collector_type(name).info;
}

const WorkloadInfo& find_workload(std::string_view name) {
  return find_named("workload", name, registered_workloads());
}

ProgramFactory find_program(std::string_view workload, std::string_view collector, bool checked) {
  const auto index = &find_workload(workload) - registered_workloads().data();
  return checked ? programs_for<CheckedMutator>()[index]
                 : find_named("collector", collector, registered_collectors()).programs[index];
}

}  // namespace gclab
