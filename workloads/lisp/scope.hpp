#pragma once

// What names mean, at compile time.

#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

#include "workloads/lisp/syntax.hpp"

namespace gclab::lisp {

/// Two symbols are one name if these are equal.
using Name = std::pair<std::string_view, int>;
inline Name name_of(const Datum& symbol) { return {symbol.text, symbol.stamp}; }

struct Binding {
  enum class Kind : std::uint8_t { variable, macro, special_form };

  Kind kind = Kind::variable;
  const Scope* scope = nullptr;
  /// A variable's place in its environment or among the globals; a special form's in their table.
  std::uint32_t index = 0;
  /// A macro's `(syntax-rules ...)`.
  const Datum* rules = nullptr;
};

struct Scope {
  enum class Kind : std::uint8_t { library, program, procedure, block };

  bool is_global() const { return kind == Kind::library || kind == Kind::program; }
  /// At run time. A block without variables needs none.
  bool has_environment() const { return kind == Kind::procedure || variables > 0; }

  /// Null if the symbol is unbound.
  const Binding* find(const Datum& symbol) const {
    const Scope* start = this;
    for (const Datum* name = &symbol; name != nullptr; start = name->home, name = name->original) {
      for (const Scope* scope = start; scope != nullptr; scope = scope->parent) {
        const auto found = scope->bindings.find(name_of(*name));
        if (found != scope->bindings.end()) return &found->second;
        // The library's own procedures check nothing, so programs do not see them.
        if (scope->kind == Kind::program && name->text.starts_with('%')) break;
      }
    }
    return nullptr;
  }

  Kind kind;
  const Scope* parent = nullptr;
  std::map<Name, Binding> bindings{};
  /// Zero in a global scope.
  std::uint32_t variables = 0;
};

}  // namespace gclab::lisp
