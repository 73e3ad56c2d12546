#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/jvm/classes.hpp"

namespace gclab {

/// The base of a type whose objects keep their class, and so its loader, alive.
struct Instance : Lockable {
  /// May be null.
  Field<Class> type;

  static constexpr std::tuple references{&Instance::type};
};

/// A layout that is made at run time: an Instance, then reference fields, then plain bytes.
class Shape {
 public:
  /// Equal arguments give the same type. Throws InputError for an object of 4 GiB or more.
  Shape(std::uint64_t references, Bytes payload);

  TypeId type() const { return type_; }

  /// Of an object that has a shape. The fields are for the barriers: `load` and `store` apply them.
  static std::span<Slot> fields(ObjectRef object);
  /// Aligned to 8 bytes, and rounded up to that.
  static std::span<std::byte> payload(ObjectRef object);

  template <Mutator M>
  static Ref<Object, M> load(M& mutator, const PointerTo<Instance> auto& holder,
                             std::size_t index) {
    return Ref<Object, M>{mutator.barriers().load(holder.object(), field(holder.object(), index))};
  }
  template <Mutator M>
  static void store(M& mutator, const PointerTo<Instance> auto& holder, std::size_t index,
                    const PointerTo<Object> auto& value) {
    mutator.barriers().store(holder.object(), field(holder.object(), index), object_of(value));
  }

 private:
  static Slot& field(ObjectRef object, std::size_t index);

  TypeId type_;
};

/// A safepoint; `type` may be a bare Ref.
template <Mutator M, PointerTo<Class> P = std::nullptr_t>
Ref<Instance, M> make_instance(M& mutator, Shape shape, const P& type = nullptr) {
  const Root<Class, M> held{mutator, type};
  const Ref<Instance, M> instance{make(mutator, shape.type()).object()};
  if (held) mutator.store(instance, &Instance::type, held);
  return instance;
}

}  // namespace gclab
