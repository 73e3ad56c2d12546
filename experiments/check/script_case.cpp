#include "experiments/check/script_case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "experiments/check/generator.hpp"
#include "experiments/check/oracle.hpp"
#include "experiments/play/play.hpp"
#include "experiments/verify/verifier.hpp"

namespace gclab::check {
namespace {

/// A hang takes its whole patience to show each time, so shrinking one has to give up early.
constexpr std::chrono::seconds shrinking_time{30};

/// The interpreter starts its messages with "NAME:LINE: ".
std::size_t line_blamed(const OutOfMemory& failure, const Stage& stage) {
  return std::stoull(std::string{failure.what()}.substr(stage.name.size() + 1));
}

bool is_excused(const Stage& stage, const Script& script, std::size_t line) {
  Oracle oracle{stage.collector.info.traits_with(stage.heap.options), stage.heap.size};
  for (const Script::Line& each : script.lines) {
    if (--line == 0) return oracle.excuses_out_of_memory(each.step.value_or(Step{}));
    if (each.step) oracle.apply(*each.step);
  }
  return false;
}

Effort play_here(const Stage& stage, const Script& script) {
  Verifier verifier;
  play::PlayOptions options{.name = stage.name, .heap = stage.heap};
  verifier.install(options.heap);
  options.complain = [](std::string_view lines) {
    report_fault({std::string{lines.substr(0, lines.size() - 1)}});
  };
  play::Session session{stage.collector, options};
  verifier.name_of = [&](ObjectRef object) { return session.name_of(object); };
  std::size_t lines = script.lines.size();
  Effort effort;
  try {
    session.execute(script.text());
    session.inspect([&](StoppedWorld& world) { verifier.check_now(world); });
  } catch (const OutOfMemory& failure) {
    lines = line_blamed(failure, stage);
    if (!is_excused(stage, script, lines)) {
      report_fault({fmt::format("{}; the oracle finds plenty of room", failure.what())});
    }
    effort.times_out_of_memory = 1;
  } catch (const InputError& error) {
    report_fault({error.what()});
  }
  effort.steps =
      std::ranges::count_if(std::span{script.lines}.first(lines),
                            [](const Script::Line& line) { return line.step.has_value(); });
  effort.add(session.objects().heap());
  return effort;
}

Verdict play_isolated(const Stage& stage, const Script& script) {
  return run_isolated([&] { return play_here(stage, script); }, stage.patience);
}

Script script_of(const Stage& stage, const Steps& steps) {
  return {steps, stage.collector.info.traits_with(stage.heap.options), stage.heap.size};
}

class Shrinker {
 public:
  Shrinker(Stage stage, const Steps& program)
      : stage_(std::move(stage)), steps_(script_of(stage_, program).steps()) {}

  Stage::Counterexample run() {
    remove_steps();
    if (stage_.heap.interleaving) {
      try_other_interleavings();
    } else {
      rename();
    }
    remove_expectations();
    return smallest_;
  }

 private:
  bool fails(const Script& script) {
    if (Clock::now() > deadline_) return false;
    const Verdict verdict = play_isolated(stage_, script);
    if (verdict.kind != Verdict::Kind::fault) return false;
    smallest_ = {script.text(), verdict.message, stage_.heap.interleaving};
    return true;
  }

  void remove_steps() {
    const auto still_fails = [&](const Steps& fewer) { return fails(script_of(stage_, fewer)); };
    steps_ = script_of(stage_, shrink_program(steps_, still_fails)).steps();
  }

  /// Says whether it still fails with its names in order.
  bool rename() {
    const Steps renamed = with_names_in_order(steps_);
    if (!fails(script_of(stage_, renamed))) return false;
    steps_ = renamed;
    return true;
  }

  /// Some steps are there only because the cycle moves at them. With another seed it moves at
  /// others, and those can go.
  void try_other_interleavings() {
    // The shortest scripts need a stop at one statement, and so fail at few seeds.
    constexpr std::uint64_t most_seeds = 200;
    constexpr int most_fruitless_rounds = 2;
    std::optional<std::uint64_t>& seed = stage_.heap.interleaving;
    std::optional<std::uint64_t> failing = std::exchange(seed, std::nullopt);
    if (rename()) return remove_steps();

    int fruitless_rounds = 0;
    for (seed = 1; seed <= most_seeds && fruitless_rounds < most_fruitless_rounds; ++*seed) {
      if (!rename()) continue;
      failing = seed;
      const std::size_t before = steps_.size();
      remove_steps();
      fruitless_rounds = steps_.size() < before ? 0 : fruitless_rounds + 1;
    }
    seed = failing;
  }

  /// Those that hold are only in the way.
  void remove_expectations() {
    Script script = script_of(stage_, steps_);
    for (std::size_t line = script.lines.size(); line-- > 0;) {
      if (script.lines[line].step) continue;
      Script shorter = script;
      shorter.lines.erase(shorter.lines.begin() + static_cast<std::ptrdiff_t>(line));
      if (fails(shorter)) script = std::move(shorter);
    }
  }

  Stage stage_;
  Steps steps_;
  const Clock::time_point deadline_ = Clock::now() + shrinking_time;
  Stage::Counterexample smallest_;
};

}  // namespace

Verdict Stage::play(const Steps& program) const {
  return play_isolated(*this, script_of(*this, program));
}

Stage::Counterexample Stage::shrink(const Steps& program) const {
  return Shrinker{*this, program}.run();
}

}  // namespace gclab::check
