#pragma once

// The Scheme files of this folder, which the build puts into the program.

#include <string_view>

namespace gclab::lisp {

extern const std::string_view library_source, default_source;

}  // namespace gclab::lisp
