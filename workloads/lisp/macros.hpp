#pragma once

#include "workloads/lisp/scope.hpp"

namespace gclab::lisp {

/// Rewrites `use`, which stands in `scope`, by the first of the macro's syntax-rules that matches.
/// It is hygienic because every symbol that a template adds becomes an alias. Throws SyntaxError.
const Datum& expand_macro(Syntax& syntax, const Binding& macro, const Datum& use,
                          const Scope& scope);

}  // namespace gclab::lisp
