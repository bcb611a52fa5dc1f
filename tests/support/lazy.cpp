#include "tests/support/lazy.hpp"

#include <utility>

namespace thunkery::test {
namespace {

struct Stepping : Thunk {
  const std::function<Step(Value)>* code;
  Value held;
  Step compute(Mutator& /*mutator*/) const { return (*code)(held); }
  static Code entry;
};
THUNKERY_THUNK(Stepping)

struct ByHand : Thunk {
  const std::function<Value(Value)>* code;
  Value held;
  Value compute(Mutator& /*mutator*/) const { return (*code)(held); }
  static Code entry;
};
THUNKERY_THUNK(ByHand)

struct Lambda : Function<> {
  Word arity;
  const std::function<Step(std::span<Value>, Value)>* code;
  Value held;
  Step call(Mutator& /*mutator*/, std::span<Value> arguments) const {
    return (*code)(arguments, held);
  }
  static Code entry;
};
THUNKERY_FUNCTION(Lambda)

struct Then : Frame {
  const std::function<Step(Value, Value)>* code;
  Value held;
  static Code entry;
};
THUNKERY_ENTRY(Then, mutator, value) {
  const auto [code, held] = pop<Then>(mutator);
  return (*code)(value, held);
}

struct Increment : Frame {
  static Code entry;
};
THUNKERY_ENTRY(Increment, mutator, value) {
  pop<Increment>(mutator);
  return return_value(mutator, integer(value.as_integer() + 1));
}

struct Delay : Thunk {
  int* evaluations;
  Value value;
  Step compute(Mutator& mutator) const {
    ++*evaluations;
    return evaluate(mutator, value);
  }
  static Code entry;
};
THUNKERY_THUNK(Delay)

}  // namespace

Step From::compute(Mutator& mutator) const {
  const Value rest = make<From>(mutator, n + 1);
  return return_value(mutator, make<Stream>(mutator, n, rest));
}
THUNKERY_THUNK(From)

Step Successor::compute(Mutator& mutator) const { return evaluate_for<Increment>(mutator, inner); }
THUNKERY_THUNK(Successor)

THUNKERY_ENTRY(Padding, mutator, value) {
  pop<Padding>(mutator);
  return return_value(mutator, value);
}

THUNKERY_ENTRY(Holding, mutator, value) {
  return return_value(mutator, pop<Holding>(mutator).held);
}

Value LazyRuntime::stepping(std::function<Step(Value)> code, Value held) {
  return make<Stepping>(mutator, &stepping_code_.emplace_back(std::move(code)), held);
}

Value LazyRuntime::by_hand(std::function<Value(Value)> code, Value held) {
  return make<ByHand>(mutator, &hand_code_.emplace_back(std::move(code)), held);
}

Value LazyRuntime::function(std::size_t arity, std::function<Step(std::span<Value>, Value)> code,
                            Value held) {
  return make<Lambda>(mutator, static_cast<Word>(arity),
                      &function_code_.emplace_back(std::move(code)), held);
}

void LazyRuntime::push_then(std::function<Step(Value, Value)> code, Value held) {
  push<Then>(mutator, &frame_code_.emplace_back(std::move(code)), held);
}

void LazyRuntime::push_catch(std::function<Step(Value, Value)> code, Value held) {
  push_handler<Then>(mutator, &frame_code_.emplace_back(std::move(code)), held);
}

Value LazyRuntime::delay(Value value) { return make<Delay>(mutator, &evaluations, value); }

Value LazyRuntime::successors(Int depth, Value innermost) {
  for (; depth > 0; --depth) innermost = make<Successor>(mutator, innermost);
  return innermost;
}

Ref<Stack> LazyRuntime::stack(std::function<Step(Value)> code) {
  const auto start = [code = std::move(code)](std::span<Value> arguments, Value /*held*/) {
    return code(arguments[0]);
  };
  return make_stack(mutator, function(1, start));
}

Value LazyRuntime::raised_by(Value thunk) {
  try {
    force(mutator, thunk);
  } catch (const Raised& raised) {
    return raised.value();
  }
  return {};
}

}  // namespace thunkery::test
