#include "experiments/check/script_case.hpp"

#include <fmt/format.h>

#include <algorithm>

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

}  // namespace

Verdict Stage::play(const Steps& program) const {
  return play_isolated(*this, {program, collector.info.traits_with(heap.options), heap.size});
}

Stage::Counterexample Stage::shrink(const Steps& program) const {
  const Clock::time_point deadline = Clock::now() + shrinking_time;
  Counterexample smallest;
  const auto fails = [&](const Script& script) {
    if (Clock::now() > deadline) return false;
    const Verdict verdict = play_isolated(*this, script);
    if (verdict.kind != Verdict::Kind::fault) return false;
    smallest = {script.text(), verdict.message};
    return true;
  };
  const auto script_of = [&](const Steps& steps) {
    return Script{steps, collector.info.traits_with(heap.options), heap.size};
  };

  Steps steps = shrink_program(script_of(program).steps(),
                               [&](const Steps& fewer) { return fails(script_of(fewer)); });
  if (const Steps renamed = with_names_in_order(script_of(steps).steps());
      fails(script_of(renamed))) {
    steps = renamed;
  }
  // The expectations that hold are only in the way.
  Script script = script_of(steps);
  for (std::size_t line = script.lines.size(); line-- > 0;) {
    if (script.lines[line].step) continue;
    Script shorter = script;
    shorter.lines.erase(shorter.lines.begin() + static_cast<std::ptrdiff_t>(line));
    if (fails(shorter)) script = std::move(shorter);
  }
  return smallest;
}

}  // namespace gclab::check
