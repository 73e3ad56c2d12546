#pragma once

#include <functional>
#include <span>

#include "runtime/object.hpp"

namespace gclab {

/// A trace in progress, as the runtime's roots and its reference processor see it. Objects are
/// named by the addresses that they had when the trace began.
class Tracer {
 public:
  Tracer() = default;
  virtual ~Tracer() = default;
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// Reaches the targets of these slots, and updates the slots, before it returns.
  virtual void reach(std::span<Slot> slots) = 0;
  /// Reaches everything that the reached objects lead to.
  virtual void close() = 0;
  /// The same on one thread, telling of each object that it reaches.
  virtual void close_observed(const std::function<void(ObjectRef)>& on_reached) = 0;

  /// Where the object is now, or null if it is unreached. One that this trace cannot collect counts
  /// as reached.
  virtual ObjectRef survivor(ObjectRef object) const = 0;
  /// Whether young collections will ignore this survivor from now on.
  virtual bool is_mature(ObjectRef /*survivor*/) const { return true; }
  /// The runtime has cleared a weak slot that it had retained.
  virtual void release(ObjectRef /*object*/) {}
};

}  // namespace gclab
