#include "workloads/lisp/inlining.hpp"

#include <map>
#include <ranges>

namespace gclab::lisp {

Inlining inlining_of(std::string_view name, std::size_t arguments) {
  using enum Op;
  static const std::map<std::string_view, Op> folded{
      {"+", add}, {"-", subtract}, {"*", multiply}, {"/", divide}};
  static const std::map<std::pair<std::string_view, std::size_t>, Op> fixed{
      {{"cons", 2}, cons},
      {{"set-car!", 2}, set_car},
      {{"set-cdr!", 2}, set_cdr},
      {{"vector-ref", 2}, vector_ref},
      {{"vector-set!", 3}, vector_set},
      {{"vector-length", 1}, vector_length},
      {{"pair?", 1}, is_pair},
      {{"null?", 1}, is_null},
      {{"not", 1}, is_false},
      {{"zero?", 1}, is_zero},
      {{"eq?", 2}, is_eqv},
      {{"eqv?", 2}, is_eqv},
      {{"quotient", 2}, quotient},
      {{"remainder", 2}, remainder},
      {{"modulo", 2}, modulo},
      {{"=", 2}, equal},
      {{"<", 2}, less},
      {{">", 2}, greater},
      {{"<=", 2}, less_or_equal},
      {{">=", 2}, greater_or_equal},
      {{"%apply", 2}, apply},
      {{"%halt", 0}, halt}};

  if (arguments >= 2 && folded.contains(name)) return {{folded.at(name)}, true};
  if (const auto found = fixed.find({name, arguments}); found != fixed.end())
    return {{found->second}};

  Inlining path;  // car, cdr, cadr and so on.
  if (arguments == 1 && name.starts_with('c') && name.ends_with('r') &&
      name.find_first_not_of("ad", 1) == name.size() - 1) {
    for (const char step : name.substr(1, name.size() - 2) | std::views::reverse) {
      path.ops.push_back(step == 'a' ? car : cdr);
    }
  }
  return path;
}

}  // namespace gclab::lisp
