#pragma once

// Numbers outside the heap. An exact result that does not fit 64 bits is an error.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "workloads/lisp/op.hpp"

namespace gclab::lisp {

using Number = std::variant<std::int64_t, double>;

// An `operation` below is one of the instructions from Op::add to Op::modulo.

/// The common case. False leaves the rest to `calculate`.
[[gnu::always_inline]] inline bool try_exactly(Op operation, std::int64_t left, std::int64_t right,
                                               std::int64_t& result) {
  using enum Op;
  if (operation == add) return !__builtin_add_overflow(left, right, &result);
  if (operation == subtract) return !__builtin_sub_overflow(left, right, &result);
  if (operation == multiply) return !__builtin_mul_overflow(left, right, &result);
  if (right == 0 || right == -1) return false;  // These may trap.
  const std::int64_t rest = left % right;
  result = operation == remainder || operation == modulo ? rest : left / right;
  if (operation == modulo && rest != 0 && (rest < 0) != (right < 0)) result += right;
  return operation != divide || rest == 0;
}

/// For the first four operations.
[[gnu::always_inline]] inline double approximate(Op operation, double left, double right) {
  if (operation == Op::add) return left + right;
  if (operation == Op::subtract) return left - right;
  return operation == Op::multiply ? left * right : left / right;
}

inline double inexact(Number number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

/// For comparing: on x86-64 a long double holds every value of both types.
inline long double widen(Number number) {
  return std::visit([](auto value) { return static_cast<long double>(value); }, number);
}

// These throw Complaint.
Number calculate(Op operation, Number left, Number right);
Number power(Number base, Number exponent);
std::int64_t exact(Number number);
/// Nothing if `text` does not look like a number.
std::optional<Number> parse_number(std::string_view text, int radix = 10);

std::string number_text(Number number, int radix = 10);

}  // namespace gclab::lisp
