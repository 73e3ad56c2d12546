#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "experiments/commands/flags.hpp"
#include "experiments/commands/program_output.hpp"
#include "experiments/figures/comparison.hpp"
#include "experiments/peers/invoke.hpp"
#include "experiments/process/standard_streams.hpp"
#include "experiments/results/checksums.hpp"
#include "experiments/results/summary.hpp"
#include "experiments/runner/runner.hpp"
#include "experiments/terminal/comparison_table.hpp"
#include "experiments/terminal/run_summary.hpp"
#include "experiments/terminal/status_line.hpp"
#include "runtime/suggest.hpp"

namespace gclab {
namespace {

void require_writable_folder(const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (!error) return;
  throw InputError{
      fmt::format("--out: cannot write in '{}': {}", folder.string(), error.message())};
}

class CompareCommand : public Command {
 public:
  explicit CompareCommand(CLI::App& app) {
    flags_.add_workload(app);
    app.add_option("--collectors", collector_names_,
                   "Also peers, such as hotspot:G1; by default, all of gclab's that reclaim")
        ->type_name("A,B")
        ->delimiter(',')
        ->allow_extra_args(false);
    flags_.add_collector_options(app);
    flags_.add_heap(app);
    add_integer_flag(app, "--iterations", iterations_, 1, Protocol::max_warmup + 1,
                     "Repetitions on each collector; the last one is shown");
    add_integer_flag(app, "--timeout", timeout_seconds_, 1, Protocol::max_timeout.count(),
                     "Seconds that each collector may take");
    app.add_option("--out", out_, "Folder for the figures; by default, results/WORKLOAD")
        ->type_name("DIR");
    app.add_flag("--json", json_, "Print one JSON object for each collector");
  }

  ExitCode execute() override {
    const std::vector<Configuration> plan = configurations();
    if (out_.empty()) out_ = "results/" + plan.front().workload;
    require_writable_folder(out_);
    flags_.warn_of_assumed_heap(plan.front());

    std::vector<Invocation> invocations;
    invocations.reserve(plan.size());
    for (const Configuration& configuration : plan) {
      invocations.push_back(measure(configuration, invocations.size() + 1, plan.size()));
      // A program that fails on a later collector alone is a finding about that collector.
      refuse_failed_program(invocations.front().iteration, json_);
    }
    json_ ? print_json(invocations) : print_table(invocations);
    write_comparison_figures(invocations, out_);
    if (!json_) fmt::print("\nFigure: {}\n", (std::filesystem::path{out_} / "pauses.svg").string());
    return verdict(invocations);
  }

 private:
  std::vector<CollectorInfo> collectors() const {
    std::vector<CollectorInfo> chosen;
    for (const std::string& name : collector_names_) {
      const CollectorInfo& collector = find_collector_or_peer(CLI::detail::trim_copy(name));
      if (std::ranges::count(chosen, collector.name, &CollectorInfo::name) > 0) {
        throw InputError{fmt::format("--collectors: '{}' is given twice", collector.name)};
      }
      chosen.push_back(collector);
    }
    if (!chosen.empty()) return chosen;
    chosen = all_collectors();
    std::erase_if(chosen, [](const CollectorInfo& each) { return !each.traits.reclaims; });
    return chosen;
  }

  /// Each `--option` goes to the collectors that have it, and at least one must.
  std::vector<Configuration> configurations() const {
    const WorkloadInfo& workload = find_workload(flags_.workload);
    std::vector<Configuration> plan;
    std::vector<std::string> known_options;
    for (const CollectorInfo& collector : collectors()) {
      ConfigurationFlags flags = flags_;
      flags.options.clear();
      for (const Setting& option : collector.options) {
        known_options.push_back(option.name);
        const auto given = flags_.options.find(lowercase(option.name));
        if (given != flags_.options.end()) flags.options.insert(*given);
      }
      plan.push_back(flags.resolve(workload, collector));
      identify_peer(plan.back());
    }
    for (const auto& given : flags_.options) {
      reading("--option", [&] { index_of_name("option", given.first, known_options); });
    }
    return plan;
  }

  Invocation measure(const Configuration& configuration, std::size_t number, std::size_t of) const {
    const StatusLine status;
    const auto show = [&, start = Clock::now()] {
      status.show(fmt::format("{} of {}: {}, {:.0f} s", number, of, configuration.collector,
                              seconds(Clock::now() - start)));
    };
    show();
    Invocation invocation =
        invoke(configuration, {.warmup = iterations_ - 1,
                               .timeout = std::chrono::seconds{timeout_seconds_},
                               .on_tick = show});
    invocation.heap_label = flags_.heap_label();
    return invocation;
  }

  static void print_json(std::span<const Invocation> invocations) {
    for (const Invocation& invocation : invocations) fmt::print("{}\n", to_json_line(invocation));
  }

  static void print_table(std::span<const Invocation> invocations) {
    const auto completed = std::ranges::find(invocations, Status::ok, &Invocation::status);
    if (completed != invocations.end()) print_output(completed->iteration);
    const Configuration& shared = invocations.front().configuration;
    fmt::print("{}: {}\n\n{}", shared.workload, describe_conditions(shared),
               comparison_table(invocations));
  }

  /// Running out of memory is a finding. A crash, a hang or a wrong answer is a failure.
  static ExitCode verdict(std::span<const Invocation> invocations) {
    const std::vector<std::string> disagreements = checksum_disagreements(invocations);
    flush_output();
    for (const std::string& sentence : disagreements) fmt::print(stderr, "gclab: {}\n", sentence);
    const bool broken = std::ranges::any_of(invocations, [](const Invocation& invocation) {
      return invocation.status == Status::crash || invocation.status == Status::timeout;
    });
    return broken || !disagreements.empty() ? ExitCode::failure : ExitCode::success;
  }

  ConfigurationFlags flags_;
  std::vector<std::string> collector_names_;
  int iterations_ = 1;
  std::int64_t timeout_seconds_ = Protocol{}.timeout.count();
  std::string out_;
  bool json_ = false;
};

const Registered<CompareCommand> compare_command{
    "compare", "Run one workload on several collectors, and draw their pauses"};

}  // namespace
}  // namespace gclab
