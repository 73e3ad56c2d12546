#pragma once

// The interpreter's loop: the only part of it that is compiled for each collector, so that its
// allocations, barriers and polls inline.
//
// The current value is a bare Ref. That is safe because an instruction that allocates or polls is
// done with the old value by then. All else is a root. Scheme calls use no native stack.

#include <functional>

#include "workloads/lisp/context.hpp"

namespace gclab::lisp {

template <Mutator M>
class Machine {
  using Value = Ref<Object, M>;

 public:
  Machine(const Code& code, M& mutator, Worker& worker, int size)
      : code_(code),
        first_(code.instructions.data()),
        mutator_(mutator),
        globals_(mutator, make_array<Field<Object>>(mutator, code.globals)),
        environment_(mutator),
        context_(code, mutator, globals_, worker, size, [&mutator] { mutator.poll(); }),
        stack_(mutator) {}

  /// Returns the checksum of what the program displays. Throws ProgramError.
  /// Flattened, because GCC stops inlining even accessors into a function as large as this.
  [[gnu::flatten, gnu::noinline]] std::uint64_t run() {
    context_.reset_stack();
    for (const Instruction* next = first_ + code_.start;; next = first_ + code_.signal) {
      try {
        execute(next);
        return context_.checksum();
      } catch (const Complaint& complaint) {
        context_.signal(complaint, next - first_);
      }
    }
  }

  Handle<Vector, M> globals() const { return globals_; }

 private:
  // NOLINTNEXTLINE(readability-function-size): one case for each instruction
  [[gnu::always_inline]] void execute(const Instruction*& next) {
    for (Value value;;) {
      const Instruction instruction = *next++;
      std::uint32_t operand = instruction.operand;
      // clang-format off
      switch (instruction.op) {
        case Op::push: stack_.push(value); break;
        case Op::push_local: stack_.push(defined(local(instruction), next)); break;
        case Op::push_global: stack_.push(defined(global(operand), next)); break;
        case Op::local: value = defined(local(instruction), next); break;
        case Op::global: value = defined(global(operand), next); break;
        case Op::set_local: value = assign(enclosing(instruction.depth), operand, value); break;
        case Op::set_global: value = assign(globals_, operand, value); break;
        case Op::closure: value = make_closure(operand); break;
        case Op::enter: environment_ = bind(code_.procedures[operand], environment_); break;
        case Op::leave: environment_ = enclosing(1); break;

        case Op::jump: next = first_ + operand; break;
        case Op::jump_if_false: if (is<False>(value)) next = first_ + operand; break;
        case Op::jump_if_true: if (!is<False>(value)) next = first_ + operand; break;
        case Op::apply:
          held_ = stack_.pop();
          operand = context_.spread(value);
          value = take_held();
          [[fallthrough]];
        case Op::call:
        case Op::tail_call:
          if (is<Closure>(value)) [[likely]] {
            next = call(as<Closure>(value), operand, instruction.op == Op::call, next);
          } else {
            value = context_.call_primitive(value, operand);
          }
          break;
        case Op::return_value:
          environment_ = as<Environment>(stack_.pop());
          next = first_ + context_.pop_return();
          break;
        case Op::resume: context_.resume(); break;
        case Op::halt: return;

        case Op::cons: value = make<Pair>(mutator_, stack_.pop(), value); break;
        case Op::car: value = mutator_.load(pair(value), &Pair::car); break;
        case Op::cdr: value = mutator_.load(pair(value), &Pair::cdr); break;
        case Op::set_car: value = assign(pair(stack_.pop()), &Pair::car, value); break;
        case Op::set_cdr: value = assign(pair(stack_.pop()), &Pair::cdr, value); break;
        case Op::vector_ref: value = vector_ref(stack_.pop(), value); break;
        case Op::vector_set: value = vector_set(value); break;
        case Op::vector_length: value = box<Integer>(vector(value)->length); break;

        case Op::is_pair: value = boolean(is<Pair>(value)); break;
        case Op::is_null: value = boolean(is<EmptyList>(value)); break;
        case Op::is_false: value = boolean(is<False>(value)); break;
        case Op::is_zero: value = boolean(inexact(expect_number(value)) == 0); break;
        case Op::is_eqv: value = boolean(is_eqv(stack_.pop(), value)); break;

        case Op::add: value = arithmetic(Op::add, value); break;
        case Op::subtract: value = arithmetic(Op::subtract, value); break;
        case Op::multiply: value = arithmetic(Op::multiply, value); break;
        case Op::divide: value = arithmetic(Op::divide, value); break;
        case Op::quotient: value = arithmetic(Op::quotient, value); break;
        case Op::remainder: value = arithmetic(Op::remainder, value); break;
        case Op::modulo: value = arithmetic(Op::modulo, value); break;
        case Op::equal: value = comparison(std::equal_to{}, value); break;
        case Op::less: value = comparison(std::less{}, value); break;
        case Op::greater: value = comparison(std::greater{}, value); break;
        case Op::less_or_equal: value = comparison(std::less_equal{}, value); break;
        case Op::greater_or_equal: value = comparison(std::greater_equal{}, value); break;
        default: __builtin_unreachable();
      }
      // clang-format on
    }
  }

  // Variables.

  [[gnu::always_inline]] Value global(std::uint32_t index) {
    return mutator_.load(globals_, index);
  }
  [[gnu::always_inline]] Value boolean(bool truth) {
    return global(truth ? Global::true_value : Global::false_value);
  }

  [[gnu::always_inline]] Ref<Environment, M> enclosing(int depth) {
    Ref<Environment, M> environment = environment_;
    for (; depth > 0; --depth) environment = as<Environment>(mutator_.load(environment, 0));
    return environment;
  }

  [[gnu::always_inline]] Value local(Instruction place) {
    return mutator_.load(enclosing(place.depth), place.operand);
  }

  [[gnu::always_inline]] Value defined(Value value, const Instruction* next) const {
    if (!value) [[unlikely]] {
      context_.complain_of_variable(next - first_);
    }
    return value;
  }

  [[gnu::always_inline]] Value assign(const Pointer auto& holder, auto place, Value value) {
    mutator_.store(holder, place, value);
    return global(Global::unspecified);
  }

  // Procedures.

  Value make_closure(std::uint32_t procedure) {
    const Ref<Closure, M> closure = make<Closure>(mutator_, environment_);
    closure->procedure = procedure;
    return closure;
  }

  /// Pops a procedure's arguments into a new environment.
  [[gnu::always_inline]] Ref<Environment, M> bind(const Procedure& procedure, Value parent) {
    stack_.push(parent);
    const auto environment = make_array<Field<Object>>(mutator_, 1 + procedure.variables);
    mutator_.store(environment, 0, stack_.pop());
    for (std::uint32_t index = procedure.required + procedure.has_rest; index > 0; --index) {
      mutator_.store(environment, index, stack_.pop());
    }
    return environment;
  }

  /// Every loop is a call, so this is the one place that must poll.
  [[gnu::always_inline]] const Instruction* call(Ref<Closure, M> callee, std::uint32_t arguments,
                                                 bool returns, const Instruction* next) {
    const Procedure& procedure = code_.procedures[callee->procedure];
    Value parent = mutator_.load(callee, &Closure::environment);
    if (arguments != procedure.required || procedure.has_rest) [[unlikely]] {
      parent = gather_rest(procedure, arguments, parent);
    }
    const Ref<Environment, M> environment = bind(procedure, parent);
    if (returns) {
      stack_.push(environment_);
      context_.push_return(next - first_, stack_.size());
    }
    environment_ = environment;
    mutator_.poll();
    return first_ + procedure.entry;
  }

  /// Replaces the surplus arguments with a list of them, and returns `held`, which may have moved.
  [[gnu::noinline]] Value gather_rest(const Procedure& procedure, std::uint32_t arguments,
                                      Value held) {
    if (arguments < procedure.required || !procedure.has_rest) {
      Context::complain_of_arguments(procedure, arguments);
    }
    held_ = held;
    Value rest = global(Global::empty_list);
    for (; arguments > procedure.required; --arguments)
      rest = make<Pair>(mutator_, stack_.pop(), rest);
    stack_.push(rest);
    return take_held();
  }

  Value take_held() {
    const Value held = held_;
    held_ = nullptr;
    return held;
  }

  // Data.

  [[gnu::always_inline]] static auto pair(Value value) { return expect<Pair>(value, "a pair"); }
  [[gnu::always_inline]] static auto vector(Value value) {
    return expect<Vector>(value, "a vector");
  }

  [[gnu::always_inline]] Value vector_ref(Value holder, Value index) {
    const Ref<Vector, M> elements = vector(holder);
    return mutator_.load(elements, expect_index(index, elements->length));
  }

  [[gnu::always_inline]] Value vector_set(Value value) {
    const Value index = stack_.pop();
    const Ref<Vector, M> elements = vector(stack_.pop());
    return assign(elements, expect_index(index, elements->length), value);
  }

  template <class T>
  [[gnu::always_inline]] Value box(std::int64_t bits) {
    const Ref<T, M> atom = make<T>(mutator_);
    atom->bits = bits;
    return atom;
  }

  [[gnu::always_inline]] Value box(double real) {
    return box<Real>(std::bit_cast<std::int64_t>(real));
  }

  [[gnu::always_inline]] Value arithmetic(Op operation, Value right) {
    const Value left = stack_.pop();
    std::int64_t result = 0;
    if (is<Integer>(left) && is<Integer>(right) &&
        try_exactly(operation, as<Integer>(left)->bits, as<Integer>(right)->bits, result))
        [[likely]] {
      return box<Integer>(result);
    }
    if (operation <= Op::divide && is<Real>(left) && is<Real>(right)) {
      return box(approximate(operation, real_of(left), real_of(right)));
    }
    return general_arithmetic(operation, left, right);
  }

  [[gnu::noinline]] Value general_arithmetic(Op operation, Value left, Value right) {
    const Number result = calculate(operation, expect_number(left), expect_number(right));
    if (const auto* integer = std::get_if<std::int64_t>(&result)) return box<Integer>(*integer);
    return box(inexact(result));
  }

  [[gnu::always_inline]] Value comparison(auto holds, Value right) {
    const Value left = stack_.pop();
    if (is<Integer>(left) && is<Integer>(right)) [[likely]] {
      return boolean(holds(as<Integer>(left)->bits, as<Integer>(right)->bits));
    }
    if (is<Real>(left) && is<Real>(right)) return boolean(holds(real_of(left), real_of(right)));
    return boolean(holds(widened(left), widened(right)));
  }

  [[gnu::noinline]] static long double widened(Value value) { return widen(expect_number(value)); }

  const Code& code_;
  const Instruction* const first_;
  M& mutator_;
  const Root<Vector, M> globals_;
  Root<Environment, M> environment_;
  /// Keeps one reference while the stack changes above and below it.
  Root<Object, M> held_{mutator_};
  Context context_;
  /// The same slots as the context's stack, with the barriers inlined.
  RootStack<Object, M> stack_;
};

}  // namespace gclab::lisp
