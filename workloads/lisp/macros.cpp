#include "workloads/lisp/macros.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gclab::lisp {
namespace {

/// What a pattern variable stands for. One that is under `depth` ellipses has `repeats`.
struct Match {
  const Datum* datum = nullptr;
  std::size_t depth = 0;
  std::vector<Match> repeats{};
};
using Matches = std::map<Name, Match>;

class Expansion {
 public:
  Expansion(Syntax& syntax, const Binding& macro, const Datum& use, const Scope& scope)
      : syntax_(syntax),
        home_(*macro.scope),
        use_(use),
        scope_(scope),
        rules_(macro.rules->from(1)) {
    if (!rules_.empty() && rules_.front()->is_symbol()) ellipsis_ = next_rule().text;
    if (rules_.empty() || !rules_.front()->is_list()) fail("has no list of literals");
    literals_ = next_rule().items;
  }

  const Datum& expand() {
    while (!rules_.empty()) {
      const Datum& rule = next_rule();
      if (!rule.is_list() || rule.items.size() != 2 || !rule.items[0]->is_pair()) {
        fail("has a rule that is not ((keyword pattern ...) template)");
      }
      matches_.clear();
      if (match_items(*rule.items[0], use_, 1, matches_)) return *fill(*rule.items[1]);
    }
    throw SyntaxError{use_.line, fmt::format("bad syntax in '{}'", keyword())};
  }

 private:
  /// The library names a macro's helper after it, with a '%' in front.
  std::string_view keyword() const {
    const std::string_view name = use_.items.front()->text;
    return name.substr(name.starts_with('%') ? 1 : 0);
  }
  [[noreturn]] void fail(std::string_view fault) const {
    throw SyntaxError{use_.line, fmt::format("the macro '{}' {}", keyword(), fault)};
  }

  const Datum& next_rule() { return *std::exchange(rules_, rules_.subspan(1)).front(); }

  bool is_literal(const Datum& symbol) const {
    return std::ranges::any_of(
        literals_, [&](const Datum* literal) { return name_of(*literal) == name_of(symbol); });
  }
  bool is_ellipsis(const Datum& datum) const {
    return datum.is_symbol() && datum.text == ellipsis_ && !is_literal(datum);
  }
  /// How many ellipses follow an item.
  std::size_t ellipses_after(const Datum& list, std::size_t index) const {
    const DataView rest = list.from(index + 1);
    return std::ranges::find_if(rest, [&](const Datum* item) { return !is_ellipsis(*item); }) -
           rest.begin();
  }

  /// Calls `visit(symbol, depth)`, where `depth` grows by the ellipses that the symbol is under.
  void for_each_symbol(const Datum& datum, std::size_t depth, const auto& visit) const {
    if (datum.is_symbol() && !is_ellipsis(datum)) visit(datum, depth);
    for (std::size_t index = 0; index < datum.items.size(); ++index) {
      for_each_symbol(*datum.items[index], depth + ellipses_after(datum, index), visit);
    }
    if (datum.tail != nullptr) for_each_symbol(*datum.tail, depth, visit);
  }

  // Patterns.

  bool is_variable(const Datum& symbol) const { return symbol.text != "_" && !is_literal(symbol); }

  bool match(const Datum& pattern, const Datum& form, Matches& matches) {
    if (pattern.is_symbol()) {
      if (is_variable(pattern)) matches[name_of(pattern)] = {&form};
      if (!is_literal(pattern)) return true;
      return form.is_symbol() && form.text == pattern.text &&
             scope_.find(form) == home_.find(pattern);
    }
    if (pattern.tail != nullptr && form.kind != Datum::Kind::list) {
      return match_items(pattern, {.line = form.line, .tail = &form}, 0, matches);
    }
    return pattern.kind == form.kind && pattern.number == form.number &&
           pattern.text == form.text && match_items(pattern, form, 0, matches);
  }

  bool match_items(const Datum& pattern, const Datum& form, std::size_t first, Matches& matches) {
    DataView rest = form.from(first);
    for (std::size_t index = first; index < pattern.items.size(); ++index) {
      const Datum& item = *pattern.items[index];
      std::size_t taken = 1;
      if (ellipses_after(pattern, index) > 0) {
        const std::size_t later = pattern.items.size() - ++index - 1;
        taken = rest.size() - std::min(later, rest.size());
        if (!match_repeats(item, rest.first(taken), matches)) return false;
      } else if (rest.empty() || !match(item, *rest.front(), matches)) {
        return false;
      }
      rest = rest.subspan(taken);
    }
    if (pattern.tail == nullptr) return rest.empty() && form.tail == nullptr;
    return match(*pattern.tail, *syntax_.list(form.line, rest, form.tail), matches);
  }

  bool match_repeats(const Datum& pattern, DataView forms, Matches& matches) {
    for_each_symbol(pattern, 1, [&](const Datum& symbol, std::size_t depth) {
      if (is_variable(symbol)) matches[name_of(symbol)] = {.depth = depth};
    });
    Matches inner;
    for (const Datum* form : forms) {
      if (!match(pattern, *form, inner)) return false;
      for (auto& [name, found] : inner) matches[name].repeats.push_back(std::move(found));
    }
    return true;
  }

  // Templates.

  /// Follows the innermost `levels` of the repetitions that are being filled.
  const Match& descend(const Match& match, std::size_t levels) const {
    if (levels > indices_.size()) fail("has a template with too few ellipses");
    const Match* inner = &match;
    for (const std::size_t index : std::span{indices_}.last(levels)) {
      if (index >= inner->repeats.size()) fail("repeats lists of different lengths together");
      inner = &inner->repeats[index];
    }
    return *inner;
  }

  const Datum* fill(const Datum& model) {
    if (model.is_symbol()) return fill_symbol(model);
    if (model.items.empty()) {
      Datum constant = model;
      constant.line = use_.line;
      return syntax_.add(std::move(constant));
    }
    if (model.items.size() == 2 && is_ellipsis(*model.items[0])) {  // (... text) escapes ellipses.
      const auto ellipsis = std::exchange(ellipsis_, std::nullopt);
      const Datum* filled = fill(*model.items[1]);
      ellipsis_ = ellipsis;
      return filled;
    }
    Data items;
    for (std::size_t index = 0; index < model.items.size(); ++index) {
      const std::size_t ellipses = ellipses_after(model, index);
      fill_repeats(*model.items[index], ellipses, items);
      index += ellipses;
    }
    if (model.kind == Datum::Kind::vector) {
      return syntax_.add({.kind = model.kind, .line = use_.line, .items = std::move(items)});
    }
    return syntax_.list(use_.line, items, model.tail != nullptr ? fill(*model.tail) : nullptr);
  }

  const Datum* fill_symbol(const Datum& symbol) {
    if (const auto found = matches_.find(name_of(symbol)); found != matches_.end()) {
      return descend(found->second, found->second.depth).datum;
    }
    const Datum*& alias = aliases_[name_of(symbol)];
    if (alias == nullptr) alias = syntax_.alias(use_.line, symbol, home_);
    return alias;
  }

  void fill_repeats(const Datum& model, std::size_t ellipses, Data& items) {
    if (ellipses == 0) return items.push_back(fill(model));
    std::optional<std::size_t> count;
    for_each_symbol(model, ellipses, [&](const Datum& symbol, std::size_t depth) {
      const auto found = matches_.find(name_of(symbol));
      if (found == matches_.end() || found->second.depth < depth) return;
      const Match& match = descend(found->second, found->second.depth - depth);
      count = std::max(count.value_or(0), match.repeats.size());
    });
    if (!count) fail("has a template with too many ellipses");
    for (std::size_t index = 0; index < *count; ++index) {
      indices_.push_back(index);
      fill_repeats(model, ellipses - 1, items);
      indices_.pop_back();
    }
  }

  Syntax& syntax_;
  const Scope& home_;
  const Datum& use_;
  const Scope& scope_;
  DataView rules_, literals_;
  std::optional<std::string_view> ellipsis_ = "...";
  Matches matches_;
  std::map<Name, const Datum*> aliases_;
  std::vector<std::size_t> indices_;
};

}  // namespace

const Datum& expand_macro(Syntax& syntax, const Binding& macro, const Datum& use,
                          const Scope& scope) {
  return Expansion{syntax, macro, use, scope}.expand();
}

}  // namespace gclab::lisp
