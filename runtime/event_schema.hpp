#pragma once

// Every field of an event, with the name that result files have for it. A new field needs one line
// here, or it is lost when its event is packed. Never rename one: old folders would lose its value.

#include <tuple>
#include <type_traits>

#include "runtime/events.hpp"

namespace gclab::schema {

template <typename Record, typename Value>
struct Field {
  const char* name;
  Value Record::*member;
};

/// Null for a type that is no record.
template <typename Record>
inline constexpr auto fields = nullptr;

template <typename T>
concept Record = !std::is_null_pointer_v<decltype(fields<T>)>;

/// Calls `visit(name, pointer to member)`.
template <Record T>
void for_each_field(auto visit) {
  std::apply([&](auto... field) { (visit(field.name, field.member), ...); }, fields<T>);
}

template <>
inline constexpr auto fields<Pause> = std::tuple{
    Field{"start", &Pause::start},
    Field{"length", &Pause::length},
    Field{"time_to_safepoint", &Pause::time_to_safepoint},
    Field{"kind", &Pause::kind},
    Field{"straggler", &Pause::straggler},
};

template <>
inline constexpr auto fields<Stall> = std::tuple{
    Field{"start", &Stall::start},
    Field{"length", &Stall::length},
    Field{"kind", &Stall::kind},
    Field{"thread", &Stall::thread},
};

template <>
inline constexpr auto fields<Occupancy> = std::tuple{
    Field{"time", &Occupancy::time},
    Field{"used", &Occupancy::used},
};

template <>
inline constexpr auto fields<SpaceUsage> = std::tuple{
    Field{"name", &SpaceUsage::name},
    Field{"used", &SpaceUsage::used},
    Field{"capacity", &SpaceUsage::capacity},
};

template <>
inline constexpr auto fields<Phase> = std::tuple{
    Field{"name", &Phase::name},
    Field{"start", &Phase::start},
    Field{"length", &Phase::length},
};

template <>
inline constexpr auto fields<RootScan> = std::tuple{
    Field{"count", &RootScan::count},
    Field{"time", &RootScan::time},
};

template <>
inline constexpr auto fields<Collection> = std::tuple{
    Field{"pause", &Collection::pause},
    Field{"cause", &Collection::cause},
    Field{"before", &Collection::before},
    Field{"after", &Collection::after},
    Field{"metaspace_before", &Collection::metaspace_before},
    Field{"metaspace_after", &Collection::metaspace_after},
    Field{"user_cpu", &Collection::user_cpu},
    Field{"system_cpu", &Collection::system_cpu},
    Field{"phases", &Collection::phases},
    Field{"roots", &Collection::roots},
    Field{"survivors_by_age", &Collection::survivors_by_age},
    Field{"tenuring_threshold", &Collection::tenuring_threshold},
    Field{"max_tenuring_threshold", &Collection::max_tenuring_threshold},
    Field{"desired_survivor_size", &Collection::desired_survivor_size},
};

template <>
inline constexpr auto fields<Span> = std::tuple{
    Field{"start", &Span::start},
    Field{"length", &Span::length},
    Field{"kind", &Span::kind},
    Field{"thread", &Span::thread},
};

template <>
inline constexpr auto fields<ThreadRecord> = std::tuple{
    Field{"name", &ThreadRecord::name},
    Field{"times_awaited", &ThreadRecord::times_awaited},
    Field{"total_time_to_safepoint", &ThreadRecord::total_time_to_safepoint},
    Field{"max_time_to_safepoint", &ThreadRecord::max_time_to_safepoint},
};

template <>
inline constexpr auto fields<HeapMap> = std::tuple{
    Field{"time", &HeapMap::time},
    Field{"occupancy", &HeapMap::occupancy},
};

template <>
inline constexpr auto fields<Timeline> = std::tuple{
    Field{"length", &Timeline::length},
    Field{"pauses", &Timeline::pauses},
    Field{"collections", &Timeline::collections},
    Field{"stalls", &Timeline::stalls},
    Field{"short_stalls", &Timeline::short_stalls},
    Field{"occupancy", &Timeline::occupancy},
    Field{"heap_maps", &Timeline::heap_maps},
    Field{"spans", &Timeline::spans},
    Field{"threads", &Timeline::threads},
    Field{"latencies", &Timeline::latencies},
    Field{"counters", &Timeline::counters},
    Field{"concurrent_phases", &Timeline::concurrent_phases},
    Field{"collector_cpu", &Timeline::collector_cpu},
    Field{"serving_start", &Timeline::serving_start},
    Field{"serving_end", &Timeline::serving_end},
};

}  // namespace gclab::schema
