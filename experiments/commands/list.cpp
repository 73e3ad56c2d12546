#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "experiments/commands/command.hpp"
#include "experiments/peers/invoke.hpp"
#include "experiments/runner/runner.hpp"
#include "experiments/terminal/text_table.hpp"

namespace gclab {
namespace {

using Listing = nlohmann::ordered_json;

Bytes default_live_size(const WorkloadInfo& workload) {
  return workload.live_size(Settings{workload.parameters}, 1);
}

Listing listing_of(const Setting& setting) {
  constexpr std::array types{"integer", "size", "choice"};
  Listing listing{{"name", setting.name},
                  {"summary", setting.summary},
                  {"type", types.at(static_cast<std::size_t>(setting.type))},
                  {"default", setting.standard}};
  if (setting.type == Setting::Type::choice) {
    listing["choices"] = setting.choices;
  } else {
    listing.update({{"min", setting.min}, {"max", setting.max}});
  }
  return listing;
}

template <typename Item>
Listing listing_of(const std::vector<Item>& items);

Listing listing_of(const CollectorInfo& collector) {
  const Traits& traits = collector.traits;
  return {{"name", collector.name},
          {"summary", collector.summary},
          {"traits",
           {{"reclaims", traits.reclaims},
            {"reclaims_cycles", traits.reclaims_cycles},
            {"moves", traits.moves},
            {"generational", traits.generational},
            {"concurrent", traits.concurrent}}},
          {"options", listing_of(collector.options)}};
}

Listing listing_of(const WorkloadInfo& workload) {
  return {{"name", workload.name},
          {"summary", workload.summary},
          {"live_bytes", default_live_size(workload).count},
          {"parameters", listing_of(workload.parameters)}};
}

template <typename Item>
Listing listing_of(const std::vector<Item>& items) {
  Listing listing = Listing::array();
  for (const Item& item : items) listing.push_back(listing_of(item));
  return listing;
}

void print_listed(const std::string& name, const std::string& summary,
                  const std::vector<Setting>& settings) {
  TextTable table{"<<"};
  for (const Setting& setting : settings) {
    table.add({setting.name + '=' + setting.standard,
               fmt::format("{} ({})", setting.summary, setting.valid_values())});
  }
  fmt::print("\n  {}: {}\n{}", name, summary, table.text("      "));
}

class ListCommand : public Command {
 public:
  explicit ListCommand(CLI::App& app) { app.add_flag("--json", json_, "Print one JSON object"); }

  ExitCode execute() override {
    if (json_) {
      const Listing listing{{"collectors", listing_of(all_collectors())},
                            {"workloads", listing_of(all_workloads())}};
      fmt::print("{}\n", listing.dump());
      return ExitCode::success;
    }
    fmt::print("Collectors, with the defaults that --option changes\n");
    for (const CollectorInfo& collector : all_collectors()) {
      print_listed(collector.name, collector.summary, collector.options);
    }
    fmt::print("\nPeers, which compare and bench also take\n");
    for (const CollectorInfo& peer :
         std::span{collectors_and_peers()}.subspan(all_collectors().size())) {
      print_listed(peer.name, peer.summary, peer.options);
    }
    fmt::print(
        "\nWorkloads, with their live size on one thread and the defaults that --set changes\n");
    for (const WorkloadInfo& workload : all_workloads()) {
      print_listed(fmt::format("{} ({})", workload.name, to_string(default_live_size(workload))),
                   workload.summary, workload.parameters);
    }
    return ExitCode::success;
  }

 private:
  bool json_ = false;
};

const Registered<ListCommand> list_command{"list", "Show the collectors and workloads"};

}  // namespace
}  // namespace gclab
