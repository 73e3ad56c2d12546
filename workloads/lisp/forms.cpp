#include "workloads/lisp/forms.hpp"

#include <fmt/format.h>

#include "workloads/lisp/macros.hpp"

namespace gclab::lisp {

void fail(const Datum& where, std::string text) { throw SyntaxError{where.line, std::move(text)}; }

void fail_usage(const Datum& where, Form form) {
  const FormSyntax& syntax = special_forms[static_cast<std::size_t>(form)];
  fail(where, fmt::format("bad syntax; write ({} {})", syntax.keyword, syntax.operands));
}

const Binding* binding_of_head(const Datum& form, const Scope& scope) {
  return form.is_pair() && form.items[0]->is_symbol() ? scope.find(*form.items[0]) : nullptr;
}

const Datum& expanded(Syntax& syntax, const Datum& original, const Scope& scope) {
  for (const Datum* form = &original;;) {
    const Binding* head = binding_of_head(*form, scope);
    if (head == nullptr || head->kind != Binding::Kind::macro) return *form;
    form = &expand_macro(syntax, *head, *form, scope);
  }
}

Form form_of(const Datum& form, const Scope& scope) {
  const Binding* head = binding_of_head(form, scope);
  if (head == nullptr || head->kind != Binding::Kind::special_form) return Form::call;
  const FormSyntax& syntax = special_forms[head->index];
  const auto which = static_cast<Form>(head->index);
  const std::size_t count = form.items.size() - 1;
  if (!form.is_list() || count < syntax.least || count > syntax.most) fail_usage(form, which);
  return which;
}

Statement definition(Syntax& syntax, const Datum& form, const Scope& library) {
  const Datum* name = form.items[1];
  const Datum* values = syntax.list(form.line, form.from(2));
  for (; name->is_pair(); name = name->items[0]) {
    if (values->items.empty()) fail(form, "this procedure has no body");
    const Data head{syntax.alias(form.line, *syntax.symbol(0, "lambda"), library),
                    syntax.list(form.line, name->from(1), name->tail)};
    values = syntax.list(form.line, Data{syntax.list(form.line, head, values)});
  }
  if (!name->is_symbol() || values->items.size() > 1) fail_usage(form, Form::define);
  return {values->items.empty() ? name : values->items[0], name};
}

}  // namespace gclab::lisp
