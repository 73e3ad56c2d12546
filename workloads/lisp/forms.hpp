#pragma once

// Recognising the eight special forms. The others are macros, in library/syntax.scm. These
// functions throw SyntaxError.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "workloads/lisp/scope.hpp"

namespace gclab::lisp {

enum class Form : std::uint8_t { quote, if_, or_, set, lambda, begin, define, define_syntax, call };

struct FormSyntax {
  std::string_view keyword, operands;
  std::size_t least, most = SIZE_MAX;
};

/// In the order of Form.
inline constexpr std::array<FormSyntax, 8> special_forms{
    {{"quote", "datum", 1, 1},
     {"if", "test then [else]", 2, 3},
     {"or", "test ...", 0},
     {"set!", "variable value", 2, 2},
     {"lambda", "parameters body ...", 2},
     {"begin", "form ...", 0},
     {"define", "name value", 1},
     {"define-syntax", "name (syntax-rules ...)", 2, 2}}};

/// An expression, or a definition of `name`. In `(define name)`, the two are the same.
struct Statement {
  const Datum* value;
  const Datum* name = nullptr;
};

[[noreturn]] void fail(const Datum& where, std::string text);
[[noreturn]] void fail_usage(const Datum& where, Form form);

/// Null unless `form` is a list that starts with a bound symbol.
const Binding* binding_of_head(const Datum& form, const Scope& scope);
/// Expands `original` until it is no use of a macro. Its parts may still be.
const Datum& expanded(Syntax& syntax, const Datum& original, const Scope& scope);
/// Also checks the number of operands. Whatever is no special form counts as a call.
Form form_of(const Datum& form, const Scope& scope);
/// `(define (name . parameters) . body)` is `(define name (lambda parameters . body))`, with the
/// `lambda` of the `library`.
Statement definition(Syntax& syntax, const Datum& form, const Scope& library);

}  // namespace gclab::lisp
