#include "workloads/lisp/primitives.hpp"

#include <fmt/format.h>

#include <cmath>
#include <locale>

#include "workloads/lisp/text.hpp"

namespace gclab::lisp {

std::int64_t Arguments::between(std::size_t index, std::int64_t least, std::int64_t most,
                                std::int64_t otherwise) const {
  if (index >= count) return otherwise;
  const std::int64_t value = integer(index);
  if (value >= least && value <= most) return value;
  throw Complaint{fmt::format("expected {} to {}, got {}", least, most, value)};
}

std::u32string Arguments::text(std::size_t index, std::size_t start, std::size_t end) const {
  std::u32string copy(std::min<std::size_t>(end, string(index)->length) - start, 0);
  for_each_polling(context, copy.size(),
                   [&](std::size_t at) { copy[at] = (*string(index))[start + at]; });
  return copy;
}

namespace {

using Value = Context::Value;
using In = const Arguments&;

constexpr std::int64_t max_length = UINT32_MAX;

template <class... T>
Value has_type(Context& context, In in) {
  return context.boolean((is<T>(in[0]) || ...));
}

// Numbers.

template <double (*Function)(double)>
Value rounded(Context& context, In in) {
  return is<Integer>(in[0]) ? in[0] : context.make_number(Function(inexact(in.number(0))));
}

Value real_result(Context& context, In in, Number result) {
  if (std::isnan(inexact(result)) && !std::isnan(inexact(in.number(0)))) {
    throw Complaint{"the result is not a real number for", in[0].object()};
  }
  return context.make_number(result);
}

template <double (*Function)(double)>
Value real_function(Context& context, In in) {
  return real_result(context, in, Function(inexact(in.number(0))));
}

Value square_root(Context& context, In in) {
  const double root = std::sqrt(inexact(in.number(0)));
  if (is<Integer>(in[0]) && root >= 0) {
    const std::int64_t whole = std::llround(root);
    if (static_cast<__int128_t>(whole) * whole == in.integer(0)) return context.make_number(whole);
  }
  return real_result(context, in, root);
}

Value arc_tangent(Context& context, In in) {
  return context.make_number(
      std::atan2(inexact(in.number(0)), in.count > 1 ? inexact(in.number(1)) : 1));
}

template <class Operation, std::int64_t Identity>
Value bitwise(Context& context, In in) {
  std::int64_t result = Identity;
  for (std::size_t index = 0; index < in.count; ++index)
    result = Operation{}(result, in.integer(index));
  return context.make_number(result);
}

Value shift(Context& context, In in) {
  const std::int64_t by = in.integer(1);
  if (by <= 0 || in.integer(0) == 0)
    return context.make_number(in.integer(0) >> -std::clamp<std::int64_t>(by, -63, 0));
  const Number half = calculate(Op::multiply, in.number(0), power(2, by - 1));
  return context.make_number(calculate(Op::add, half, half));
}

Value random_below(Context& context, In in) {
  const std::uint64_t bits = context.random().next();
  if (is<Real>(in[0]))
    return context.make_number(std::ldexp(bits >> 11, -53) * inexact(in.number(0)));
  return context.make_number(
      static_cast<std::int64_t>(__uint128_t{bits} * in.between(0, 1, INT64_MAX) >> 64));
}

int radix(In in) { return static_cast<int>(in.between(1, 2, 36, 10)); }

Value number_to_string(Context& context, In in) {
  if (radix(in) != 10) in.integer(0);
  return context.make_string(decode(number_text(in.number(0), radix(in))));
}

Value string_to_number(Context& context, In in) {
  const std::optional<Number> number = parse_number(encode(in.text(0)), radix(in));
  return number ? context.make_number(*number) : context.boolean(false);
}

// Characters and strings.

const std::ctype<wchar_t>& unicode() {
  static const std::locale locale{"C.UTF-8"};
  return std::use_facet<std::ctype<wchar_t>>(locale);
}

template <std::ctype_base::mask Class>
Value has_class(Context& context, In in) {
  return context.boolean(unicode().is(Class, static_cast<wchar_t>(in.character(0))));
}

template <bool Upper>
Value change_case(Context& context, In in) {
  const auto character = static_cast<wchar_t>(in.character(0));
  return context.make_character(Upper ? unicode().toupper(character)
                                      : unicode().tolower(character));
}

Value integer_to_character(Context& context, In in) {
  if (!is_character(in.integer(0))) complain_of_type("the code of a character", in[0].object());
  return context.make_character(in.integer(0));
}

Value make_string(Context& context, In in) {
  const char32_t fill = in.count > 1 ? in.character(1) : U' ';
  Native& native = context.native();
  const Native::Root<String> string{native, native.make<String>(in.between(0, 0, max_length))};
  for_each_polling(context, string->length, [&](std::size_t index) { (*string)[index] = fill; });
  return string;
}

char32_t& string_element(In in) {
  return (*in.string(0))[expect_index(in[1], in.string(0)->length)];
}

Value string_set(Context& context, In in) {
  string_element(in) = in.character(2);
  return context.global(Global::unspecified);
}

Value substring(Context& context, In in) {
  const std::int64_t length = in.string(0)->length;
  const std::int64_t start = in.between(1, 0, length);
  return context.make_string(in.text(0, start, in.between(2, start, length, length)));
}

Value string_append(Context& context, In in) {
  std::uint64_t length = 0;
  for (std::size_t index = 0; index < in.count; ++index) length += in.string(index)->length;
  Native& native = context.native();
  const Native::Root<String> joined{native, native.make<String>(length)};
  std::size_t end = 0;
  for (std::size_t index = 0; index < in.count; ++index) {
    for_each_polling(context, in.string(index)->length,
                     [&](std::size_t at) { (*joined)[end++] = (*in.string(index))[at]; });
    context.poll();
  }
  return joined;
}

// Vectors and records.

Value make_vector(Context& context, In in) {
  Native& native = context.native();
  const Native::Root<Object> fill{native, in.count > 1 ? in[1] : context.make_number(0)};
  const Native::Root<Vector> vector{native, native.make<Vector>(in.between(0, 0, max_length))};
  for_each_polling(context, vector->length,
                   [&](std::size_t index) { native.store(vector, (*vector)[index], fill); });
  return vector;
}

/// Of a type and then the fields.
Value make_record(Context& context, In in) {
  Native& native = context.native();
  const Native::Root<Vector> fields{native, context.make_vector(in.first + 1, in.first + in.count)};
  const auto record = native.make<Record>();
  native.store(record, record->type, in[0]);
  native.store(record, record->fields, fields);
  return record;
}

Value type_of_record(Context& context, In in) {
  if (!is<Record>(in[0])) return context.boolean(false);
  return context.native().load(in[0], as<Record>(in[0])->type);
}

/// Of a record and a type: its fields, or #f if it is anything else.
Value fields_of_record(Context& context, In in) {
  if (type_of_record(context, in) != in[1]) return context.boolean(false);
  return context.native().load(in[0], as<Record>(in[0])->fields);
}

// Output and control.

std::string written_symbol(const std::string& name) {
  bool is_plain = !name.empty() && name != "." && !name.starts_with('#') &&
                  name.find_first_of(delimiters) == std::string::npos &&
                  name.find('|') == std::string::npos;
  try {
    is_plain = is_plain && !parse_number(name);
  } catch (const Complaint&) {  // A number of a kind that is not supported.
    is_plain = false;
  }
  return is_plain ? name : written_text(name, '|');
}

/// Of anything but a pair, a vector or a record, and whether to write it or display it.
std::string atom_text(Context& context, In in) {
  const Value atom = in[0];
  const bool writes = !is<False>(in[1]);
  if (is<Integer>(atom) || is<Real>(atom)) return number_text(in.number(0));
  if (is<String>(atom)) return writes ? written_text(encode(in.text(0)), '"') : encode(in.text(0));
  if (is<Symbol>(atom))
    return writes ? written_symbol(context.symbol_name(atom)) : context.symbol_name(atom);
  if (is<Character>(atom))
    return writes ? written_character(in.character(0)) : encode(std::u32string{in.character(0)});
  if (is<Closure>(atom))
    return fmt::format("#<procedure {}>",
                       context.code().procedures[as<Closure>(atom)->procedure].name);
  if (is<Primitive>(atom))
    return fmt::format("#<procedure {}>", primitives()[as<Primitive>(atom)->bits].name);
  if (is<EmptyList>(atom)) return "()";
  if (is<Unspecified>(atom)) return "#<unspecified>";
  return is<False>(atom) ? "#f" : "#t";
}

Value emit(Context& context, In in) {
  context.display(atom_text(context, in));
  return context.global(Global::unspecified);
}

/// Of a continuation and the value to give it.
Value jump_to(Context& context, In in) {
  const Value value = in[1];
  context.abandon_for(in[0]);
  return value;
}

Value expected(Context& /*context*/, In in) {
  const std::string noun = encode(in.text(0));
  complain_of_type(noun.c_str(), in[1].object());
}

Value end_run(Context& /*context*/, In in) {
  throw Complaint{.text = encode(in.text(0)), .kind = Complaint::Kind::fatal};
}

constexpr auto primitive_table = std::to_array<PrimitiveInfo>({
    {"boolean?", 1, 1, has_type<False, True>},
    {"char?", 1, 1, has_type<Character>},
    {"exact-integer?", 1, 1, has_type<Integer>},
    {"number?", 1, 1, has_type<Integer, Real>},
    {"procedure?", 1, 1, has_type<Closure, Primitive>},
    {"string?", 1, 1, has_type<String>},
    {"symbol?", 1, 1, has_type<Symbol>},
    {"vector?", 1, 1, has_type<Vector>},

    {"exact", 1, 1, [](Context& c, In in) { return c.make_number(exact(in.number(0))); }},
    {"inexact", 1, 1, [](Context& c, In in) { return c.make_number(inexact(in.number(0))); }},
    {"floor", 1, 1, rounded<std::floor>},
    {"ceiling", 1, 1, rounded<std::ceil>},
    {"truncate", 1, 1, rounded<std::trunc>},
    {"round", 1, 1, rounded<std::nearbyint>},
    {"exp", 1, 1, real_function<std::exp>},
    {"%log", 1, 1, real_function<std::log>},
    {"sin", 1, 1, real_function<std::sin>},
    {"cos", 1, 1, real_function<std::cos>},
    {"tan", 1, 1, real_function<std::tan>},
    {"asin", 1, 1, real_function<std::asin>},
    {"acos", 1, 1, real_function<std::acos>},
    {"atan", 1, 2, arc_tangent},
    {"sqrt", 1, 1, square_root},
    {"expt", 2, 2,
     [](Context& c, In in) { return real_result(c, in, power(in.number(0), in.number(1))); }},
    {"bitwise-and", 0, any_number, bitwise<std::bit_and<>, -1>},
    {"bitwise-ior", 0, any_number, bitwise<std::bit_or<>, 0>},
    {"bitwise-xor", 0, any_number, bitwise<std::bit_xor<>, 0>},
    {"arithmetic-shift", 2, 2, shift},
    {"random", 1, 1, random_below},
    {"number->string", 1, 2, number_to_string},
    {"string->number", 1, 2, string_to_number},

    {"char->integer", 1, 1,
     [](Context& c, In in) { return c.make_number(std::int64_t{in.character(0)}); }},
    {"integer->char", 1, 1, integer_to_character},
    {"char-alphabetic?", 1, 1, has_class<std::ctype_base::alpha>},
    {"char-numeric?", 1, 1, has_class<std::ctype_base::digit>},
    {"char-whitespace?", 1, 1, has_class<std::ctype_base::space>},
    {"char-upper-case?", 1, 1, has_class<std::ctype_base::upper>},
    {"char-lower-case?", 1, 1, has_class<std::ctype_base::lower>},
    {"char-upcase", 1, 1, change_case<true>},
    {"char-downcase", 1, 1, change_case<false>},

    {"make-string", 1, 2, make_string},
    {"string-length", 1, 1,
     [](Context& c, In in) { return c.make_number(std::int64_t{in.string(0)->length}); }},
    {"string-ref", 2, 2, [](Context& c, In in) { return c.make_character(string_element(in)); }},
    {"string-set!", 3, 3, string_set},
    {"substring", 2, 3, substring},
    {"string-copy", 1, 3, substring},
    {"string-append", 0, any_number, string_append},
    {"%string-order", 2, 2,
     [](Context& c, In in) { return c.make_number(in.text(0).compare(in.text(1))); }},
    {"string->symbol", 1, 1, [](Context& c, In in) { return c.make_symbol(encode(in.text(0))); }},
    {"symbol->string", 1, 1,
     [](Context& c, In in) { return c.make_string(decode(c.symbol_name(in[0]))); }},

    {"make-vector", 1, 2, make_vector},
    {"vector", 0, any_number,
     [](Context& c, In in) -> Value { return c.make_vector(in.first, in.first + in.count); }},
    {"%record", 1, any_number, make_record},
    {"%type-of", 1, 1, type_of_record},
    {"%fields-of", 2, 2, fields_of_record},

    {"%text", 2, 2, [](Context& c, In in) { return c.make_string(decode(atom_text(c, in))); }},
    {"%emit", 2, 2, emit},
    {"%capture", 0, 0, [](Context& c, In) { return c.capture(); }},
    {"%jump", 2, 2, jump_to},
    {"%expected", 2, 2, expected},
    {"%fail", 1, 1, end_run},
    {"workload-size", 0, 0, [](Context& c, In) { return c.make_number(c.size()); }},
});

}  // namespace

std::span<const PrimitiveInfo> primitives() { return primitive_table; }

}  // namespace gclab::lisp
