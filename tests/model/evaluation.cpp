// The random mutator's thunks. In the model, a thunk is the value that it will have, so nothing
// there changes when it is evaluated.
#include <stdexcept>

#include "tests/model/api.hpp"
#include "tests/model/c_code.h"
#include "tests/model/random_mutator.hpp"
#include "tests/model/scripted.hpp"

namespace thunkery::test {
namespace {

struct ThenEvaluate : Frame {
  Value target;
  static Code entry;
};

THUNKERY_ENTRY(ThenEvaluate, mutator, ignored) {
  return evaluate(mutator, pop<ThenEvaluate>(mutator).target);
}

// settle() knows that a thunk's first field is its target.

struct StepDelay : Thunk {
  Value target;
  RandomMutator* owner;
  Node* token;
  Step compute(Mutator& /*mutator*/) const {
    if (std::exchange(token->is_dead, true)) throw std::runtime_error{"a thunk was entered twice"};
    return owner->continue_thunk(target);
  }
  static Code entry;
};
THUNKERY_THUNK(StepDelay)

struct HandDelay : Thunk {
  Value target;
  RandomMutator* owner;
  Value compute(Mutator& /*mutator*/) const { return owner->compute_thunk(target); }
  static Code entry;
};
THUNKERY_THUNK(HandDelay)

}  // namespace

Both RandomMutator::allocate_thunk() {
  Both thunk = any_value();
  for (std::size_t depth = one_in(10) ? below(40) : 1; depth > 0; --depth) {
    const bool gives_step = !one_in(3);
    if (one_in(5)) {
      thunk.real = unless_failed(model_make_delay(c_mutator_, thunk.real, gives_step));
    } else {
      thunk.real = gives_step ? make<StepDelay>(mutator_, thunk.real, this, &graph_.add(Node{}))
                              : make<HandDelay>(mutator_, thunk.real, this);
    }
  }
  return thunk;
}

Both RandomMutator::allocate_selector() {
  Both selectee = any_value();
  do {
    Node* node = selectee.node();
    if (node == nullptr || node->words.empty()) break;
    const InfoTable& table = *Info{node->header};
    if (table.kind != Kind::constructor || table.has_length()) break;
    const std::size_t field = below(node->words.size());
    if (std::holds_alternative<RawWord>(node->words[field])) break;
    node->is_fixed = true;
    selectee.real = one_in(4) ? unless_failed(model_put_selector(c_mutator_, selectee.real,
                                                                 static_cast<std::uint16_t>(field)))
                              : api().make_selector(selectee.real, field);
    selectee.model = node->words[field];
  } while (!one_in(3));
  return selectee;
}

Step RandomMutator::continue_thunk(Value target) {
  const Root kept{mutator_, target};
  push_some_deliveries();
  if (one_in(30)) run_nested();
  if (one_in(60)) return raise_somehow(any_value().real);
  if (one_in(20)) interrupt_by_throwing();
  return can_suspend_ && one_in(5) ? suspend_then_evaluate(kept) : api().evaluate(kept);
}

Step RandomMutator::suspend_then_evaluate(Value target) {
  push<ThenEvaluate>(mutator_, target);
  return api().yield(Value{});
}

Value RandomMutator::compute_thunk(Value target) {
  const Root kept{mutator_, target};
  const auto native = set_while_in_scope(can_suspend_, false);
  if (one_in(30)) run_nested();
  if (one_in(100)) throw Interruption{};
  if (one_in(20)) interrupt_by_throwing();
  return one_in(2) ? api().force(kept) : kept;
}

void RandomMutator::force_one() {
  const auto native = set_while_in_scope(can_suspend_, false);
  Both both = any_value();
  for (int i = 0; i < 10 && peek(both.real).is_evaluated(); ++i) both = any_value();
  const Value value =
      one_in(4) ? api().run([&] { return api().evaluate(both.real); }) : api().force(both.real);
  require(value.is_evaluated(), "a forced value has no tag");
  keep({value, both.model});
}

/// A step of a thunk, a frame or a function is interrupted in a nested call, and so is cut short.
void RandomMutator::restart_a_step() {
  // An interrupt would wait for the outer step to end, or for the end of the mask.
  if (nesting_ != 0) return;
  const Root given{mutator_, any_value().settled().real};
  int starts = 0;
  Root seen{mutator_};
  const Script interrupted = [&](Value input) {
    seen = input;
    push_deliveries(below(3));
    stir();
    if (++starts > 1) return api().return_value(seen);
    seen = Value{};
    api().run([&] { return interrupt_by_throwing(), api().return_value(Value{}); });
    throw std::runtime_error{"an interrupt did not end a nested call"};
  };
  const std::size_t kind = below(3);
  const Script first = [&](Value /*ignored*/) {
    if (kind == 0) return api().evaluate(make<ScriptedThunk>(mutator_, &interrupted, given));
    if (kind == 1) {
      push<ScriptedFrame>(mutator_, &interrupted);
      return api().return_value(given);
    }
    const Value function = make<ScriptedFunction>(mutator_, &interrupted);
    return call(mutator_, function, given.get());
  };
  const Root thunk{mutator_, make<ScriptedThunk>(mutator_, &first, Value{})};
  require_thrown<Interruption>([&] { return api().force(thunk); }, "an interrupt was lost");
  stir();
  const Value value = api().force(thunk);
  require(value == given && starts == 2, "a step that started again had other inputs");
}

void RandomMutator::force_a_loop() {
  Root thunk{mutator_};
  const Script itself = [&](Value /*ignored*/) {
    push_deliveries(below(3));
    return api().evaluate(thunk);
  };
  thunk = make<ScriptedThunk>(mutator_, &itself, Value{});
  require_thrown<LoopError>([&] { return api().run([&] { return enter(thunk); }); },
                            "a thunk had its own value");
  stir();
  require_thrown<LoopError>([&] { return api().force(thunk); }, "a thunk forgot what it raised");
}

}  // namespace thunkery::test
