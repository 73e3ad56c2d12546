#pragma once

// Short compile errors for a class that is meant to be a collector. A failed concept alone gives
// pages of notes, and does not say which virtual member is missing.

#include <concepts>
#include <type_traits>

#include "runtime/collector.hpp"

namespace gclab {

template <class T, class Info>
concept HasInfo = requires {
  { T::info() } -> std::same_as<Info>;
};

namespace detail {

/// True of a pure virtual member that is inherited as it is, or hidden behind another signature.
template <class Base, class Signature, class Owner, class Found>
std::bool_constant<std::same_as<Owner, Base> || !std::same_as<Found, Signature>> stays_pure(
    Signature Base::*pure, Found Owner::*found);

// A member that is private or overloaded cannot be looked at, and is taken to be there.
#define GCLAB_LACKS(Class, Base, member) \
  (std::is_abstract_v<Class> &&          \
   requires { requires decltype(stays_pure(&Base::member, &Class::member))::value; })

template <class C>
consteval void require_shared_half() {
  constexpr bool collects = !GCLAB_LACKS(C, Collector, collect);
  constexpr bool has_usage = !GCLAB_LACKS(C, Collector, usage);
  constexpr bool walks = !GCLAB_LACKS(C, Collector, for_each_object);
  constexpr bool constructs = std::constructible_from<C, Heap&, const Settings&>;
  constexpr bool has_info = HasInfo<C, CollectorInfo>;
  static_assert(has_info, "the collector lacks a public: static CollectorInfo info()");
  static_assert(collects,
                "the collector lacks: CollectionKind collect(StoppedWorld&, CollectionKind)");
  static_assert(has_usage, "the collector lacks: std::vector<SpaceUsage> usage() const");
  static_assert(walks,
                "the collector lacks: void for_each_object(const StoppedWorld&, "
                "const ObjectVisitor&)");
  if constexpr (!std::is_abstract_v<C>) {
    static_assert(constructs,
                  "the collector lacks a public constructor from (Heap&, const Settings&)");
  } else if constexpr (collects && has_usage && walks) {
    [[maybe_unused]] const auto let_the_compiler_name_it = [](C) {};
  }
}

template <class C, class Local>
consteval void require_local_half() {
  constexpr bool allocates = !GCLAB_LACKS(Local, CollectorLocal, allocate);
  constexpr bool refills = !GCLAB_LACKS(Local, CollectorLocal, allocate_slow);
  constexpr bool flushes = !GCLAB_LACKS(Local, CollectorLocal, flush);
  constexpr bool constructs = std::constructible_from<Local, C&, Thread&>;
  static_assert(allocates, "the collector's Local lacks: Address allocate(Bytes)");
  static_assert(refills, "the collector's Local lacks: Address allocate_slow(Bytes)");
  static_assert(flushes, "the collector's Local lacks: void flush()");
  static_assert(!std::is_final_v<Local>, "the collector's Local must not be final");
  if constexpr (!std::is_abstract_v<Local>) {
    static_assert(
        constructs,
        "the collector's Local lacks a public constructor from (the collector&, Thread&)");
  } else if constexpr (allocates && refills && flushes) {
    [[maybe_unused]] const auto let_the_compiler_name_it = [](Local) {};
  }
}

#undef GCLAB_LACKS

}  // namespace detail

/// Whether C is a collector. If not, this fails to compile, and says what C lacks.
template <class C>
consteval bool require_collector() {
  constexpr bool derives = std::derived_from<C, Collector>;
  constexpr bool has_local = requires {
    requires std::derived_from<typename C::Local, CollectorLocal>;
  };
  static_assert(derives, "the collector must derive publicly from Collector");
  static_assert(has_local, "the collector lacks a public: class Local : public CollectorLocal");
  if constexpr (derives && has_local) {
    detail::require_shared_half<C>();
    detail::require_local_half<C, typename C::Local>();
    return CollectorClass<C> && !std::is_final_v<typename C::Local>;
  }
  return false;
}

}  // namespace gclab
