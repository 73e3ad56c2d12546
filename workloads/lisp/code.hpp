#pragma once

// A compiled program. It is outside the heap and the same for every collector, and all threads
// share it.

#include <cstdint>
#include <string>
#include <vector>

#include "workloads/lisp/op.hpp"
#include "workloads/lisp/syntax.hpp"

namespace gclab::lisp {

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
