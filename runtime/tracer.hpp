#pragma once

#include <functional>
#include <span>

#include "runtime/object.hpp"
#include "runtime/steps.hpp"

namespace gclab {

/// A trace in progress, as the runtime's roots and its reference processor see it. Objects are
/// named by the addresses that they had when the trace began.
class Tracer {
 public:
  using Observer = std::function<void(ObjectRef)>;

  Tracer() = default;
  virtual ~Tracer() = default;
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// Reaches the targets of these slots and nothing else, and updates the slots, before it returns.
  virtual void reach(std::span<Slot> slots) = 0;
  /// Reaches everything that the reached objects lead to. Tells `on_reached`, unless that is null,
  /// of each object that is reached from now on.
  virtual Steps closing(const Observer* on_reached) = 0;

  /// Mutators add to a concurrent trace until it is sealed. Sealing fails if it is no longer
  /// closed.
  virtual bool is_sealed() const { return true; }
  virtual Steps try_to_seal() { co_return; }
  /// How many of its own things a user of the trace should deal with before it yields.
  virtual std::size_t piece_length() const { return 4096; }

  /// Where the object is now, or null if it is unreached. One that this trace cannot collect counts
  /// as reached.
  virtual ObjectRef survivor(ObjectRef object) const = 0;
  /// Whether young collections will ignore this survivor from now on.
  virtual bool is_mature(ObjectRef /*survivor*/) const { return true; }
  /// The runtime has cleared a weak slot that it had retained.
  virtual void release(ObjectRef /*object*/) {}
};

/// A trace inside one stop.
class StoppedTracer : public Tracer {
 public:
  virtual void close() = 0;
  /// The same on one thread, telling of every object once it has reached it.
  virtual void close_observed(const Observer& on_reached) = 0;

  Steps closing(const Observer* on_reached) final {
    on_reached != nullptr ? close_observed(*on_reached) : close();
    co_return;
  }
};

}  // namespace gclab
