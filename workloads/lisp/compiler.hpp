#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "workloads/lisp/code.hpp"

namespace gclab::lisp {

/// Compiles the library and then `source`. `file` is for messages. Throws ProgramError.
std::unique_ptr<const Code> compile(std::string_view source, const std::string& file);

}  // namespace gclab::lisp
