#pragma once

#include <string_view>

#include "workloads/lisp/syntax.hpp"

namespace gclab::lisp {

/// The library's data have no lines, so that an error there is blamed on the program's call.
enum class Lines : std::uint8_t { counted, none };

/// All the data in a source file. Throws SyntaxError.
Data read_all(Syntax& syntax, std::string_view source, Lines lines);

}  // namespace gclab::lisp
