#pragma once

// A compiled program. It is outside the heap and the same for every collector, and all threads
// share it.

#include <cstdint>
#include <string>
#include <vector>

#include "workloads/lisp/syntax.hpp"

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

struct Instruction {
  Op op;
  std::uint16_t depth = 0;
  std::uint32_t operand = 0;
};

struct Procedure {
  std::string name;
  std::uint32_t entry = 0;
  std::uint32_t required = 0;
  bool has_rest = false;
  /// Parameters, then inner definitions.
  std::uint32_t variables = 0;
};

/// The first globals. The primitives follow, in the order of their table.
enum Global : std::uint8_t {
  false_value,
  true_value,
  empty_list,
  unspecified,
  unbound,
  first_primitive
};

/// The most operands that one procedure has on the stack at once.
inline constexpr std::uint32_t max_operands = 100'000;

struct Code {
  struct Literal {
    std::uint32_t global;
    const Datum* datum;
  };

  std::string file;
  Syntax syntax;
  std::vector<Instruction> instructions;
  /// What each instruction was compiled from.
  Data origins;
  std::vector<Procedure> procedures;
  std::vector<Literal> literals;
  std::uint32_t globals = 0;
  /// Where to go at the start, to return from an empty stack, and to raise an error whose irritants
  /// and message are on the stack.
  std::uint32_t start = 0, underflow = 0, signal = 0;
};

}  // namespace gclab::lisp
