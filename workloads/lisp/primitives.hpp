#pragma once

// The procedures that cannot be written in Scheme, other than those that are instructions.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "workloads/lisp/context.hpp"

namespace gclab::lisp {

/// A primitive's arguments. They are on the stack, and so outlast safepoints.
struct Arguments {
  Context::Value operator[](std::size_t index) const { return context.operand(first + index); }

  // These throw Complaint.
  Number number(std::size_t index) const { return expect_number((*this)[index]); }
  std::int64_t integer(std::size_t index) const {
    return expect<Integer>((*this)[index], "an exact integer")->bits;
  }
  char32_t character(std::size_t index) const {
    return expect<Character>((*this)[index], "a character")->bits;
  }
  Native::Ref<String> string(std::size_t index) const {
    return expect<String>((*this)[index], "a string");
  }
  /// An integer from `least` to `most`, or `otherwise` if there is no such argument.
  std::int64_t between(std::size_t index, std::int64_t least, std::int64_t most,
                       std::int64_t otherwise = 0) const;
  /// A copy of a string or of a part of it. A safepoint.
  std::u32string text(std::size_t index, std::size_t start = 0, std::size_t end = SIZE_MAX) const;

  Context& context;
  std::size_t first, count;
};

inline constexpr std::size_t any_number = SIZE_MAX;

struct PrimitiveInfo {
  std::string_view name;
  std::size_t least, most;
  Context::Value (*run)(Context&, const Arguments&);
};

std::span<const PrimitiveInfo> primitives();

/// Calls `step(index)` for each index below `count`, with safepoints between some of the calls.
void for_each_polling(const Context& context, std::size_t count, const auto& step) {
  constexpr std::size_t steps_between_polls = 4096;
  for (std::size_t index = 0; index < count; ++index) {
    step(index);
    if ((index + 1) % steps_between_polls == 0) context.poll();
  }
}

}  // namespace gclab::lisp
