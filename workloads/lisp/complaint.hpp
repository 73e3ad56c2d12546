#pragma once

#include <string>

#include "runtime/object.hpp"

namespace gclab::lisp {

/// Thrown by whatever cannot do what the program asks. The machine turns it into a Scheme error.
struct Complaint {
  enum class Kind : std::uint8_t {
    of_procedure,  ///< The name of the procedure that the program called goes before `text`.
    plain,
    fatal  ///< No handler sees it.
  };

  std::string text;
  /// Written after `text`, unless null. Bare, since unwinding passes no safepoint.
  ObjectRef culprit{};
  Kind kind = Kind::of_procedure;
};

/// Out of line, to keep the machine's loop small.
[[noreturn]] void complain_of_type(const char* expected, ObjectRef culprit);
[[noreturn]] void complain_of_index(std::int64_t index, std::size_t length);

}  // namespace gclab::lisp
