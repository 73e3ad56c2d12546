#pragma once

// The stored name of every field of a result outside its timeline, for both writing and reading. A
// new field needs one line here. Never rename one: old folders would lose its value.

#include "experiments/results/invocation.hpp"
#include "runtime/event_schema.hpp"

namespace gclab::schema {

template <>
inline constexpr auto fields<Lag> = std::tuple{
    Field{"time", &Lag::time},
    Field{"allocated", &Lag::allocated},
    Field{"outlived_run", &Lag::outlived_run},
};

template <>
inline constexpr auto fields<Iteration> = std::tuple{
    Field{"status", &Iteration::status},
    Field{"failure", &Iteration::failure},
    Field{"output", &Iteration::output},
    Field{"checksum", &Iteration::checksum},
    Field{"wall", &Iteration::wall},
    Field{"cpu", &Iteration::cpu},
    Field{"pause_cpu", &Iteration::pause_cpu},
    Field{"allocated", &Iteration::allocated},
    Field{"peak_heap", &Iteration::peak_heap},
    Field{"peak_rss", &Iteration::peak_rss},
    Field{"leaked", &Iteration::leaked},
    Field{"leaked_at_exit", &Iteration::leaked_at_exit},
    Field{"hardware_counters", &Iteration::hardware_counters},
    Field{"timeline", &Iteration::timeline},
    Field{"lags", &Iteration::lags},
};

template <>
inline constexpr auto fields<Configuration> = std::tuple{
    Field{"workload", &Configuration::workload},
    Field{"collector", &Configuration::collector},
    Field{"heap", &Configuration::heap},
    Field{"threads", &Configuration::threads},
    Field{"gc_threads", &Configuration::gc_threads},
    Field{"seed", &Configuration::seed},
    Field{"parameters", &Configuration::parameters},
    Field{"options", &Configuration::options},
};

template <>
inline constexpr auto fields<Peer> = std::tuple{
    Field{"version", &Peer::version},
    Field{"flags", &Peer::flags},
};

template <>
inline constexpr auto fields<Provenance> = std::tuple{
    Field{"build", &Provenance::build},
    Field{"machine", &Provenance::machine},
};

template <>
inline constexpr auto fields<Invocation> = std::tuple{
    Field{"configuration", &Invocation::configuration},
    Field{"heap_label", &Invocation::heap_label},
    Field{"number", &Invocation::number},
    Field{"status", &Invocation::status},
    Field{"failure", &Invocation::failure},
    Field{"warmup", &Invocation::warmup},
    Field{"counted", &Invocation::counted},
    Field{"peer", &Invocation::peer},
    Field{"provenance", &Invocation::provenance},
    Field{"iteration", &Invocation::iteration},
};

}  // namespace gclab::schema
