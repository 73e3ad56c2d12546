#pragma once

#include <string_view>
#include <vector>

#include "workloads/lisp/code.hpp"

namespace gclab::lisp {

/// The instructions that do what this procedure of the library would; none if it must be called.
/// With more than two arguments, they are repeated for each after the first, if `folds`.
struct Inlining {
  std::vector<Op> ops;
  bool folds = false;
};

Inlining inlining_of(std::string_view name, std::size_t arguments);

}  // namespace gclab::lisp
