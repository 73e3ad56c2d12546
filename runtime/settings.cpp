#include "runtime/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "runtime/errors.hpp"
#include "runtime/suggest.hpp"

namespace gclab {
namespace {

std::string size_bound(std::int64_t bound) {
  return to_exact_string({static_cast<std::uint64_t>(bound)});
}

}  // namespace

Setting Setting::integer(std::string name, std::int64_t standard, std::int64_t min,
                         std::int64_t max, std::string summary) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .type = Type::integer,
          .standard = std::to_string(standard),
          .min = min,
          // Settings::integer() gives an int.
          .max = std::min<std::int64_t>(max, std::numeric_limits<int>::max())};
}

Setting Setting::size(std::string name, Bytes standard, Bytes min, Bytes max, std::string summary) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .type = Type::size,
          .standard = to_exact_string(standard),
          .min = static_cast<std::int64_t>(min.count),
          .max = static_cast<std::int64_t>(max.count)};
}

Setting Setting::choice(std::string name, std::vector<std::string> choices, std::string summary) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .type = Type::choice,
          .standard = choices.at(0),
          .choices = std::move(choices)};
}

std::string Setting::checked(std::string_view text) const {
  if (type == Type::integer) return std::to_string(parse_integer(text, min, max));
  if (type == Type::choice) return choices[index_of_name("choice", text, choices)];
  const Bytes size = parse_size(text);
  if (std::cmp_less(size.count, min)) {
    throw InputError{fmt::format("{} is too small; the least is {}", text, size_bound(min))};
  }
  if (std::cmp_greater(size.count, max)) {
    throw InputError{fmt::format("{} is too large; the most is {}", text, size_bound(max))};
  }
  return to_exact_string(size);
}

std::string Setting::valid_values() const {
  if (type == Type::integer) return fmt::format("{} to {}", min, max);
  if (type == Type::size) return fmt::format("{} to {}", size_bound(min), size_bound(max));
  return fmt::format("{}", fmt::join(choices, " or "));
}

Settings::Settings(std::span<const Setting> declared, const Assignments& given,
                   std::string_view what) {
  for (const auto& [name, text] : given) {
    const Setting& setting = find_named(what, name, declared);
    const std::string where = fmt::format("{} '{}'", what, setting.name);
    std::string value = reading(where, [&, &text = text] { return setting.checked(text); });
    if (!values_.emplace(setting.name, std::move(value)).second) {
      throw InputError{where + " is given twice"};
    }
  }
  for (const Setting& setting : declared) values_.emplace(setting.name, setting.standard);
}

int Settings::integer(std::string_view name) const { return std::stoi(choice(name)); }

Bytes Settings::size(std::string_view name) const { return parse_size(choice(name)); }

const std::string& Settings::choice(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw std::logic_error{fmt::format("'{}' is not declared", name)};
  return found->second;
}

}  // namespace gclab
