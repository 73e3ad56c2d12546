#include "experiments/check/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "experiments/check/generator.hpp"
#include "experiments/check/oracle.hpp"
#include "experiments/check/script_case.hpp"
#include "experiments/check/stress.hpp"
#include "experiments/process/files.hpp"
#include "experiments/process/shell.hpp"
#include "experiments/verify/fault.hpp"
#include "workloads/workload.hpp"

namespace gclab::check {
namespace {

/// One case in so many is a stress test, which gives the two kinds about the same time.
constexpr std::uint64_t stress_interval = 40;

bool is_stress(std::uint64_t number) { return number % stress_interval == 0; }

/// A value near one of the setting's bounds or its default. Very large ones would only be refused.
std::string any_value(const Setting& setting, Random& random) {
  if (setting.type == Setting::Type::file) return setting.standard;
  if (setting.type == Setting::Type::choice) {
    return setting.choices[random.below(static_cast<int>(setting.choices.size()))];
  }
  const bool is_size = setting.type == Setting::Type::size;
  const std::int64_t value = is_size ? std::int64_t{1} << (8 + random.below(12))
                             : random.below(2) == 0
                                 ? setting.min + random.below(3)
                                 : std::stoll(setting.standard) * random.below(5) / 2;
  return setting.checked(std::to_string(std::clamp(value, setting.min, setting.max)));
}

std::string flags_of(const Assignments& options) {
  std::string flags;
  for (const auto& [name, value] : options) {
    flags += " --option " + shell_quoted(fmt::format("{}={}", name, value));
  }
  return flags;
}

std::string indented(std::string_view label, std::string_view text) {
  std::string block;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    block += fmt::format("{:10}{}\n", std::exchange(label, ""), text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  return block;
}

class Checker {
 public:
  explicit Checker(const Request& request) : request_(request), info_(request.collector.info) {}

  Result run() {
    const Clock::time_point start = Clock::now();
    Tally& tally = result_.tally;
    for (std::uint64_t count = 1; !result_.failure; ++count) {
      number_ = request_.only_case.value_or(count);
      is_stress(number_) ? run_stress_test() : run_script();
      tally.elapsed = Clock::now() - start;
      const bool is_settled = request_.only_case && !is_stress(number_);
      if (is_settled || tally.elapsed >= request_.length) break;
      if (tally.skipped == count && count == 2 * stress_interval) break;
      tell(fmt::format("{:.0f} s of {:.0f}: case {}, {} collections", seconds(tally.elapsed),
                       seconds(request_.length), number_, tally.effort.collections));
    }
    if (tally.scripts + tally.stress_tests == 0) throw InputError{last_refusal_};
    return std::move(result_);
  }

 private:
  std::uint64_t case_seed() const {
    return Random{Random{request_.seed, 0}.next() + number_, 0}.next();
  }

  /// Half of the cases vary some options, but fall back on the defaults if those are refused.
  /// Only a collector that is concurrent under those options is interleaved.
  Verdict with_some_options(HeapConfig& heap, bool interleaves,
                            const std::function<Verdict()>& run) {
    const auto attempt = [&] {
      const bool is_interleaved = interleaves && info_.traits_with(heap.options).concurrent;
      heap.interleaving = is_interleaved ? std::optional{case_seed() % 1'000'000} : std::nullopt;
      Verdict verdict = run();
      if (is_interleaved && verdict.kind != Verdict::Kind::refused) ++result_.tally.interleaved;
      return verdict;
    };
    Random random{case_seed(), 1};
    Assignments& options = heap.options;
    options.insert(request_.options.begin(), request_.options.end());
    const Assignments given = options;
    const bool varies = random.below(2) == 0;
    for (const Setting& setting : info_.options) {
      if (varies && random.below(2) == 0) options.emplace(setting.name, any_value(setting, random));
    }
    Verdict verdict = attempt();
    if (verdict.kind != Verdict::Kind::refused || options == given) return verdict;
    options = given;
    return attempt();
  }

  void run_script() {
    constexpr std::array sizes{1_MiB, 1_MiB, 2_MiB, 4_MiB, 16_MiB};
    // The others leave the cycles to the collector's own pacing.
    const bool interleaves = info_.traits_with(request_.options).concurrent && number_ % 8 != 7;
    // Each block is a piece of each sweep, so the largest heap would be slow.
    const std::size_t choices = interleaves ? sizes.size() - 1 : sizes.size();
    HeapConfig heap;
    heap.size = request_.heap.value_or(sizes[case_seed() % choices]);
    Stage stage{request_.collector, heap,
                request_.folder / fmt::format("{}-{}-{}.heap", info_.name, request_.seed, number_),
                request_.patience};
    const Steps program = generate_program(case_seed(), info_.traits, heap.size);
    const Verdict verdict =
        with_some_options(stage.heap, interleaves, [&] { return stage.play(program); });
    if (!is_fault(verdict, result_.tally.scripts)) return;

    tell(fmt::format("case {} found a fault; shrinking it", number_));
    Stage::Counterexample found = stage.shrink(program);
    if (found.script.empty()) {
      found = {Script{program, info_.traits_with(stage.heap.options), stage.heap.size}.text(),
               verdict.message, stage.heap.interleaving};
    }
    stage.heap.interleaving = found.interleaving;
    result_.failure = {number_, found.report + describe(stage, found.script), found.script};
  }

  std::string describe(const Stage& stage, const std::string& script) const {
    constexpr std::ptrdiff_t most_shown = 40;
    std::string text = indented("  case", fmt::format("{} of seed {}\n", number_, request_.seed));
    bool is_shown = std::ranges::count(script, '\n') <= most_shown;
    try {
      write_file_atomically(stage.name, script);
    } catch (const std::system_error& error) {
      text += indented("  note", fmt::format("save the script yourself: {}\n", error.what()));
      is_shown = true;
    }
    if (is_shown) text += indented("  script", script);
    const std::optional<std::uint64_t> seed = stage.heap.interleaving;
    return text + fmt::format("{}{} play {} --collector {} --heap {}{}{} --verify\n", replay_label,
                              request_.program, shell_quoted(stage.name), info_.name,
                              to_exact_string(stage.heap.size), flags_of(stage.heap.options),
                              seed ? fmt::format(" --interleave {}", *seed) : "");
  }

  void run_stress_test() {
    StressPlan plan = plan_stress(number_ / stress_interval - 1, case_seed());
    plan.heap.size = request_.heap.value_or(plan.heap.size);
    plan.threads = request_.threads.value_or(plan.threads);
    plan.heap.gc_threads = request_.gc_threads.value_or(plan.heap.gc_threads);
    // Left to itself, a collector may start no thread, since the mutators take every core.
    const bool has_background =
        std::ranges::count(info_.options, "background", &Setting::name) != 0;
    if (plan.cycles == StressPlan::Cycles::on_threads && has_background &&
        !request_.options.contains("background")) {
      plan.heap.options["background"] = "always";
    }
    const bool interleaves = plan.cycles == StressPlan::Cycles::interleaved;
    const Verdict verdict = with_some_options(plan.heap, interleaves, [&] {
      return run_isolated([&] { return run_stress(request_.collector, plan); }, request_.patience);
    });
    if (verdict.kind != Verdict::Kind::refused) {
      result_.tally.most_threads = std::max(result_.tally.most_threads, plan.threads);
    }
    if (is_fault(verdict, result_.tally.stress_tests)) {
      result_.failure = {number_, verdict.message + describe(plan)};
    }
  }

  std::string describe(const StressPlan& plan) const {
    const std::uint64_t interval = plan.heap.collect_every;
    std::string forced =
        interval == 0 ? "" : fmt::format(", collecting at every {} polls", interval);
    if (plan.heap.interleaving) forced += ", interleaved";
    return indented("  case", fmt::format("{} of seed {}: {}{}; the replay repeats it until the "
                                          "threads meet in the same way\n",
                                          number_, request_.seed, plan.name, forced)) +
           fmt::format(
               "{}{} check --collector {} --seed {} --case {} --heap {} --threads {} "
               "--gc-threads {}{}\n",
               replay_label, request_.program, info_.name, request_.seed, number_,
               to_exact_string(plan.heap.size), plan.threads, plan.heap.gc_threads,
               flags_of(plan.heap.options));
  }

  bool is_fault(const Verdict& verdict, std::uint64_t& cases_of_its_kind) {
    Tally& tally = result_.tally;
    if (verdict.kind == Verdict::Kind::refused) last_refusal_ = verdict.message;
    ++(verdict.kind == Verdict::Kind::refused ? tally.skipped : cases_of_its_kind);
    tally.effort.add(verdict.effort);
    return verdict.kind == Verdict::Kind::fault;
  }

  void tell(const std::string& progress) const {
    if (request_.on_progress) request_.on_progress(progress);
  }

  const Request& request_;
  const CollectorInfo& info_;
  std::uint64_t number_ = 0;
  std::string last_refusal_;
  Result result_;
};

}  // namespace

Result check_collector(const Request& request) { return Checker{request}.run(); }

}  // namespace gclab::check
