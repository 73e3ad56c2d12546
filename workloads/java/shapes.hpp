#pragma once

// Java types registered with the runtime, and access to their objects.

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/thread.hpp"
#include "runtime/types.hpp"
#include "workloads/java/java_type.hpp"

namespace gclab::java {

struct Shape {
  /// Null if `object` has no such slot.
  Field<Object>* slot(ObjectRef object, std::uint32_t index) const {
    const bool is_element = kind == Kind::reference_array;
    if (index >= slots(object)) return nullptr;
    const Bytes offset{is_element ? RefArray<Object>::elements_offset + index * sizeof(Slot)
                                  : slot_offsets[index]};
    return (object.address() + offset).as<Field<Object>>();
  }
  std::size_t slots(ObjectRef object) const {
    return kind == Kind::reference_array ? object.array_length() : slot_offsets.size();
  }

  /// Writes a number in a new instance that has room for one, to tell it from others of its type.
  void label(ObjectRef object, std::uint32_t number) const {
    if (label_offset != 0) label_of(object) = number;
  }
  /// What a checksum takes from an object: its type, and its label or its length.
  std::uint32_t fingerprint(ObjectRef object) const {
    const bool is_array = kind == Kind::data_array || kind == Kind::reference_array;
    return name_digest +
           (is_array ? object.array_length() : (label_offset != 0 ? label_of(object) : 0));
  }
  std::uint32_t& label_of(ObjectRef object) const {
    return *(object.address() + Bytes{label_offset}).as<std::uint32_t>();
  }

  TypeId id{};
  Kind kind = Kind::instance;
  /// Zero if there is no room.
  std::uint32_t label_offset = 0;
  std::uint32_t name_digest = 0;
  std::span<const std::uint32_t> slot_offsets;
};

/// The shapes of one recording or dump.
class Shapes {
 public:
  /// A process registers equal types once, however often it runs them.
  explicit Shapes(std::span<const Type> types);

  /// By the type's place in `types`.
  const Shape& operator[](std::uint32_t index) const { return in_order_[index]; }
  const Shape& of(ObjectRef object) const {
    return by_id_[static_cast<std::size_t>(object.type())];
  }

 private:
  std::vector<Shape> in_order_, by_id_;
};

/// Makes one of gclab's soft, weak or phantom references, in no queue. A safepoint.
ObjectRef make_reference(Thread& thread, const Shape& shape, ObjectRef referent);

}  // namespace gclab::java
