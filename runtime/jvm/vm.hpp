#pragma once

// What a JVM keeps for its program: classes, the string table, finalization and its own objects. A
// program that wants these makes one Vm for its heap. Each object is allocated at its first use,
// and all are let go with the Vm, so other programs pay nothing and every run can end empty.

#include <string>

#include "runtime/jvm/classes.hpp"
#include "runtime/jvm/finalizers.hpp"
#include "runtime/jvm/weak_table.hpp"

namespace gclab {

using String = Array<char>;

struct Error : Object {
  Field<String> message;

  static constexpr std::tuple references{&Error::message};
};

/// java.lang.Thread.
struct ThreadObject : Lockable {
  /// Where thread-local values hang.
  Field<Object> locals;

  static constexpr std::tuple references{&ThreadObject::locals};
};

/// A running mutator makes it, and one destroys it, which is a safepoint. Any may use it meanwhile.
class Vm final : private NativeTables {
 public:
  explicit Vm(Thread& thread, Finalization finalization = Finalization::on_thread);
  ~Vm() override;
  Vm(const Vm&) = delete;
  Vm& operator=(const Vm&) = delete;

  Classes& classes() { return classes_; }
  Finalizers& finalizers() { return finalizers_; }
  WeakTable& strings() { return strings_; }
  Bytes metaspace() const override { return classes_.metaspace(); }

  // These are safepoints.

  /// The one string with this text.
  template <Mutator M>
  Ref<String, M> intern(M& mutator, const std::string& text) {
    return Ref<String, M>{intern_string(mutator, text)};
  }
  /// A `thread` root until the calling thread exits.
  template <Mutator M>
  Ref<ThreadObject, M> thread_object(M& mutator) {
    return Ref<ThreadObject, M>{make_thread_object(mutator)};
  }
  /// A `vm` root. Ask for it early: later calls allocate nothing, and so work in a full heap.
  template <Mutator M>
  Ref<Error, M> out_of_memory_error(M& mutator) {
    return Ref<Error, M>{make_error(mutator)};
  }

 private:
  bool sweep_some() override;
  ObjectRef intern_string(Thread& thread, const std::string& text);
  static ObjectRef make_thread_object(Thread& thread);
  ObjectRef make_error(Thread& thread);

  Classes classes_;
  WeakTable strings_;
  bool is_sweeping_strings_ = false;
  TableSlot error_;
  Finalizers finalizers_;
};

}  // namespace gclab
