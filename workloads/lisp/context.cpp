#include "workloads/lisp/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "workloads/lisp/primitives.hpp"
#include "workloads/lisp/text.hpp"
#include "workloads/lisp/unsupported.hpp"
#include "workloads/program_error.hpp"

namespace gclab::lisp {
namespace {

/// Beyond this, output goes into the checksum alone.
constexpr Bytes max_output = 16_MiB;

[[noreturn]] void complain_of_count(std::string_view name, std::size_t least, std::size_t most,
                                    std::size_t given) {
  const std::string wanted = most == any_number ? fmt::format("at least {}", least)
                             : most == least    ? std::to_string(least)
                                                : fmt::format("{} to {}", least, most);
  const bool one = (most == any_number ? least : most) == 1;
  throw Complaint{.text = fmt::format("{}: expected {} argument{}, got {}", name, wanted,
                                      one ? "" : "s", given),
                  .kind = Complaint::Kind::plain};
}

}  // namespace

Context::Context(const Code& code, Thread& thread, Native::Ref<Vector> globals, Worker& worker,
                 int size, std::function<void()> poll)
    : code_(code),
      worker_(worker),
      size_(size),
      poll_(std::move(poll)),
      native_(thread),
      globals_(native_, globals),
      captured_(native_),
      stack_(native_),
      // Only calls check the limit, so this leaves room for what happens between two of them.
      stack_limit_(stack_.capacity() - (std::size_t{2} * max_operands)) {
  set_global(Global::false_value, native_.make<False>());
  set_global(Global::true_value, native_.make<True>());
  set_global(Global::empty_list, native_.make<EmptyList>());
  set_global(Global::unspecified, native_.make<Unspecified>());
  for (std::uint32_t index = 0; index < primitives().size(); ++index) {
    set_global(Global::first_primitive + index, make_atom<Primitive>(index));
  }
  for (const auto& [index, datum] : code.literals) set_global(index, make_literal(*datum));
}

Context::~Context() = default;

// Values.

void Context::set_global(std::uint32_t index, Value value) {
  native_.store(globals_, (*globals_)[index], value);
}

Context::Value Context::make_number(Number number) {
  if (const auto* integer = std::get_if<std::int64_t>(&number)) return make_atom<Integer>(*integer);
  return make_atom<Real>(std::bit_cast<std::int64_t>(inexact(number)));
}

Context::Value Context::make_symbol(const std::string& name) {
  const auto [entry, is_new] = symbol_indices_.try_emplace(name, symbol_names_.size());
  if (is_new) symbol_names_.push_back(&entry->first);
  return make_atom<Symbol>(entry->second);
}

const std::string& Context::symbol_name(Value symbol) const {
  return *symbol_names_[expect<Symbol>(symbol, "a symbol")->bits];
}

Context::Value Context::make_string(std::u32string_view text) {
  const Native::Root<String> string{native_, native_.make<String>(text.size())};
  for_each_polling(*this, text.size(), [&](std::size_t index) { (*string)[index] = text[index]; });
  return string;
}

Native::Ref<Vector> Context::make_vector(std::size_t first, std::size_t last) {
  const Native::Root<Vector> vector{native_, native_.make<Vector>(last - first)};
  for_each_polling(*this, last - first, [&](std::size_t index) {
    native_.store(vector, (*vector)[index], stack_[first + index]);
  });
  return vector;
}

Context::Value Context::make_pair() {
  const auto pair = native_.make<Pair>();
  native_.store(pair, pair->car, stack_.pop());
  native_.store(pair, pair->cdr, stack_.pop());
  return pair;
}

Context::Value Context::make_literal(const Datum& datum) {
  switch (datum.kind) {
    case Datum::Kind::boolean:
      return boolean(exact(datum.number) != 0);
    case Datum::Kind::number:
      return make_number(datum.number);
    case Datum::Kind::character:
      return make_character(exact(datum.number));
    case Datum::Kind::string:
      return make_string(decode(datum.text));
    case Datum::Kind::symbol:
      return make_symbol(datum.text);
    case Datum::Kind::vector: {
      const Native::Root<Vector> vector{native_, native_.make<Vector>(datum.items.size())};
      for (std::size_t index = 0; index < datum.items.size(); ++index) {
        const Value item = make_literal(*datum.items[index]);
        native_.store(vector, (*vector)[index], item);
      }
      return vector;
    }
    case Datum::Kind::list:
      break;
  }
  Value list = datum.tail != nullptr ? make_literal(*datum.tail) : global(Global::empty_list);
  for (const Datum* item : datum.items | std::views::reverse) {
    stack_.push(list);
    stack_.push(make_literal(*item));
    list = make_pair();
  }
  return list;
}

void Context::display(std::string_view text) {
  displayed_.add(text);
  std::string& output = worker_.output;
  if (output.size() > max_output.count) return;
  output += text;
  if (output.size() > max_output.count) {
    output += fmt::format("\n[output past {} is in the checksum only]\n", to_string(max_output));
  }
}

// Calls.

Context::Value Context::call_primitive(Value callee, std::uint32_t arguments) {
  if (!is<Primitive>(callee)) {
    throw Complaint{"expected a procedure to call, got", callee.object(), Complaint::Kind::plain};
  }
  const PrimitiveInfo& primitive = primitives()[as<Primitive>(callee)->bits];
  if (arguments < primitive.least || arguments > primitive.most) {
    complain_of_count(primitive.name, primitive.least, primitive.most, arguments);
  }
  const std::size_t first = stack_.size() - arguments;
  const Value result = primitive.run(*this, {*this, first, arguments});
  stack_.shrink_to(first);
  return result;
}

std::uint32_t Context::spread(Value list) {
  for (std::uint32_t count = 0;; ++count) {
    if (is<EmptyList>(list)) return count;
    if (stack_.size() > stack_limit_) {
      throw Complaint{.text = "apply: too many arguments", .kind = Complaint::Kind::fatal};
    }
    const auto pair = expect<Pair>(list, "a list");
    stack_.push(native_.load(pair, pair->car));
    stack_.push(native_.load(pair, pair->cdr));
    poll();
    list = stack_.pop();
  }
}

void Context::reset_stack() {
  stack_.shrink_to(0);
  returns_.clear();
  stack_.push(nullptr);
  push_return(code_.underflow, stack_.size());
}

Context::Value Context::capture() {
  for (std::size_t index = 1; index < returns_.size(); ++index) {
    stack_.push(make_vector(returns_[index - 1].stack_size, returns_[index].stack_size));
    const auto call = native_.make<Continuation>();
    native_.store(call, call->operands, as<Vector>(stack_.pop()));
    native_.store(call, call->caller, captured_);
    call->return_address = returns_[index].address;
    captured_ = call;
  }
  reset_stack();
  return captured_;
}

void Context::abandon_for(Value continuation) {
  captured_ = as<Continuation>(continuation);
  reset_stack();
}

void Context::resume() {
  reset_stack();
  const Native::Ref<Continuation> call = captured_;
  const auto operands = native_.load(call, call->operands);
  for (Field<Object>& operand : operands->elements()) stack_.push(native_.load(operands, operand));
  push_return(call->return_address, stack_.size());
  captured_ = native_.load(call, call->caller);
}

// Errors.

const Datum& Context::blame(std::uint32_t address) {
  const Datum* form = code_.origins[address - 1];
  for (std::size_t index = returns_.size(); form->line == 0 && index-- > 1;) {
    form = code_.origins[returns_[index].address - 1];
  }
  for (Native::Ref<Continuation> call = captured_; form->line == 0 && call;
       call = native_.load(call, call->caller)) {
    form = code_.origins[call->return_address - 1];
  }
  return *form;
}

void Context::signal(const Complaint& complaint, std::uint32_t address) {
  const Datum& form = blame(address);
  std::string text = complaint.text;
  if (complaint.kind == Complaint::Kind::fatal) {
    throw ProgramError{fmt::format("{}:{}: {}", code_.file, form.line, text), worker_.output};
  }
  if (complaint.kind == Complaint::Kind::of_procedure && form.is_pair() &&
      form.items[0]->is_symbol()) {
    text = fmt::format("{}: {}", form.items[0]->text, text);
  }
  // Nothing returns to this call. It is there to be blamed.
  stack_.push(nullptr);
  returns_.push_back({address, static_cast<std::uint32_t>(stack_.size())});

  stack_.push(global(Global::empty_list));
  if (complaint.culprit) {
    stack_.push(Value{complaint.culprit});
    stack_.push(make_pair());
  }
  stack_.push(make_string(decode(text)));
}

void Context::complain_of_variable(std::uint32_t address) const {
  const Instruction& load = code_.instructions[address - 1];
  const std::string& name = code_.origins[address - 1]->text;
  const bool is_global = load.op == Op::global || load.op == Op::push_global;
  const bool is_unbound = is_global && load.operand == Global::unbound;
  throw Complaint{.text = is_unbound ? why_unbound(name)
                                     : fmt::format("'{}' is used before its definition", name),
                  .kind = Complaint::Kind::plain};
}

void Context::complain_of_arguments(const Procedure& procedure, std::size_t given) {
  complain_of_count(procedure.name, procedure.required,
                    procedure.has_rest ? any_number : procedure.required, given);
}

void Context::complain_of_depth() const {
  throw Complaint{
      .text = fmt::format("recursion is too deep: {} calls are waiting", returns_.size()),
      .kind = Complaint::Kind::fatal};
}

}  // namespace gclab::lisp
