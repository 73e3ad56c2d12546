#pragma once

#include <cstdint>

namespace gclab::lisp {

/// The machine has a current value, a current environment and a stack. Each instruction leaves its
/// result as the value. One that takes several inputs finds the last there, and pops the others.
enum class Op : std::uint8_t {
  push,
  local,  ///< Element `operand` of the environment that is `depth` levels out.
  set_local,
  global,  ///< Constants are globals too.
  set_global,
  push_local,  ///< These two save a dispatch, and leave the value alone.
  push_global,
  closure,  ///< Of procedure `operand`.
  enter,    ///< Pops the arguments of procedure `operand` into a new environment: a `let`.
  leave,
  jump,
  jump_if_false,
  jump_if_true,
  call,  ///< With `operand` arguments.
  tail_call,
  apply,  ///< A tail call of the procedure on the stack, with a list of arguments.
  return_value,
  resume,  ///< The stack is empty: brings back one call of a captured continuation.
  halt,

  // The procedures that are too common to call.
  cons,
  car,
  cdr,
  set_car,
  set_cdr,
  vector_ref,
  vector_set,
  vector_length,
  is_pair,
  is_null,
  is_false,
  is_zero,
  is_eqv,
  add,
  subtract,
  multiply,
  divide,
  quotient,
  remainder,
  modulo,
  equal,
  less,
  greater,
  less_or_equal,
  greater_or_equal
};

}  // namespace gclab::lisp
