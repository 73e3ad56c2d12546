#pragma once

// Classes and their loaders. Unloading needs no rule of its own, because these are ordinary fields:
//
//   instance --> class --> statics, constants
//                 ^ |
//                 | v
//                loader
//
// The dictionary is weak in a full collection, and a class leaves Metaspace with its entry. Only
// the system loader is a root, and only its classes have statics and constants that are roots.

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/jvm/weak_table.hpp"
#include "runtime/mutator.hpp"

namespace gclab {

struct Class;

struct Loader : Lockable {
  /// The newest; Class::next leads to the others.
  Field<Class> classes;
  /// Zero for the system loader.
  std::uint64_t id;

  static constexpr std::tuple references{&Loader::classes};
};

enum class ClassMember : std::uint8_t { static_field, constant };

struct Class : Lockable {
  Field<Loader> loader;
  Field<Class> next;
  Field<RefArray<Object>> statics, constants;
  /// A class of the system loader has these instead of the two arrays.
  std::array<std::vector<TableSlot>, 2>* roots;

  static constexpr std::tuple references{&Class::loader, &Class::next, &Class::statics,
                                         &Class::constants};
};

struct ClassDefinition {
  std::string name;
  std::uint32_t statics = 0;
  std::uint32_t constants = 0;
  /// What its code and tables would take. It is counted as Metaspace, but not allocated.
  Bytes metadata = 1_KiB;
};

class Classes {
 public:
  explicit Classes(Thread& thread);

  // These four are safepoints; the arguments may be bare Refs.

  template <Mutator M>
  Ref<Loader, M> system_loader(M& mutator) {
    return Ref<Loader, M>{make_system_loader(mutator)};
  }
  template <Mutator M>
  Ref<Loader, M> make_loader(M& mutator) {
    return Ref<Loader, M>{make_custom_loader(mutator)};
  }
  /// If the loader has a class of that name already, returns that one.
  template <Mutator M>
  Ref<Class, M> define(M& mutator, const PointerTo<Loader> auto& loader,
                       const ClassDefinition& definition) {
    return Ref<Class, M>{define_class(mutator, loader.object(), definition)};
  }
  /// Gives the class at least `count` of them. No other thread may be using the class.
  void extend(Thread& thread, const PointerTo<Class> auto& type, ClassMember member,
              std::uint32_t count) {
    extend_class(thread, type.object(), member, count);
  }

  // These are not.

  /// Null if that loader has defined none.
  template <Mutator M>
  Ref<Class, M> find(M& mutator, const PointerTo<Loader> auto& loader, const std::string& name) {
    return Ref<Class, M>{dictionary_.find(mutator, key_of(*loader, name))};
  }
  /// The caller vouches for T.
  template <class T = Object, Mutator M>
  static Ref<T, M> load(M& mutator, const PointerTo<Class> auto& type, ClassMember member,
                        std::uint32_t index) {
    return Ref<T, M>{load_member(mutator, type.object(), member, index)};
  }
  static void store(Thread& thread, const PointerTo<Class> auto& type, ClassMember member,
                    std::uint32_t index, const PointerTo<Object> auto& value) {
    store_member(thread, type.object(), member, index, object_of(value));
  }

  std::size_t loaded() const { return dictionary_.size(); }
  Bytes metaspace() const { return dictionary_.weight(); }

 private:
  friend class Vm;

  static std::string key_of(const Loader& loader, const std::string& name);
  ObjectRef make_system_loader(Thread& thread);
  ObjectRef make_custom_loader(Thread& thread);
  ObjectRef define_class(Thread& thread, ObjectRef loader, const ClassDefinition& definition);
  static void extend_class(Thread& thread, ObjectRef type, ClassMember member, std::uint32_t count);
  static ObjectRef load_member(Thread& thread, ObjectRef type, ClassMember member,
                               std::uint32_t index);
  static void store_member(Thread& thread, ObjectRef type, ClassMember member, std::uint32_t index,
                           ObjectRef value);

  WeakTable dictionary_;
  TableSlot system_loader_;
  std::atomic<std::uint64_t> loaders_made_{0};
  std::mutex system_roots_mutex_;
  std::deque<std::array<std::vector<TableSlot>, 2>> system_roots_;
};

}  // namespace gclab
