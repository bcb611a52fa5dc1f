// The random mutator's stacks: coroutines that last, and shorter uses whose every step is known.
#include "tests/model/api.hpp"
#include "tests/model/random_mutator.hpp"
#include "tests/model/scripted.hpp"

namespace thunkery::test {
namespace {

struct Coroutine : Function<1> {
  RandomMutator* owner;
  Step call(Mutator& /*mutator*/, Value /*ignored*/) const { return owner->continue_coroutine(); }
  static Code entry;
};
THUNKERY_FUNCTION(Coroutine)

/// Is given a value that the coroutine has evaluated; or, with no model, nothing of interest.
struct InCoroutine : Frame {
  RandomMutator* owner;
  const Field* model;
  static Code entry;
};

THUNKERY_ENTRY(InCoroutine, mutator, value) {
  const auto [owner, model] = pop<InCoroutine>(mutator);
  if (model != nullptr) owner->keep({value, *model});
  return owner->continue_coroutine();
}

/// Until the result is destroyed.
auto wait_by(Mutator& mutator, Script& handler, bool in_c) {
  const auto from_c = [](thk_mutator* /*mutator*/, thk_value owner, void* script) {
    return called_from_c<thk_step>([&] { return (*static_cast<Script*>(script))(owner); });
  };
  if (in_c) {
    unless_failed(thk_set_wait_handler(&mutator.registers(), from_c, &handler));
  } else {
    mutator.set_wait_handler(
        [&](Mutator& /*mutator*/, Ref<Stack> owner) { return handler(owner); });
  }
  return absl::Cleanup{[&mutator, in_c] {
    if (!in_c) return mutator.set_wait_handler({});
    thk_set_wait_handler(&mutator.registers(), nullptr, nullptr);
  }};
}

}  // namespace

Step RandomMutator::continue_coroutine() {
  if (one_in(10)) return api().return_value(Value{});
  push_some_deliveries();
  if (one_in(3)) {
    push<InCoroutine>(mutator_, this, nullptr);
    return api().suspend(Value{});
  }
  const Both both = one_in(2) ? allocate_thunk() : any_value();
  keep(both);
  return evaluate_for<InCoroutine>(mutator_, both.real, this, &graph_.add(both.model));
}

void RandomMutator::use_a_stack() {
  Both both = any_node([](const Node& node) { return node.header == info_of<Stack>().header(); });
  if (both.node() == nullptr || api().status(both.real) == StackStatus::finished) {
    both = born_fixed(api().make_stack(make<Coroutine>(mutator_, this)), {});
    keep(both);
  }
  if (both.node()->is_busy) return;
  const Value stack = both.real;
  if (one_in(10)) return api().drop(stack);

  const auto busy = set_while_in_scope(both.node()->is_busy, true);
  const auto suspendable = set_while_in_scope(can_suspend_, true);
  if (!one_in(10)) return static_cast<void>(api().resume(stack, Value{}));
  api().run([&] { return api().raise_in(stack, Value{}); });
}

/// Stacks pass a value round a ring, and are then each ended in one way or another.
void RandomMutator::run_a_relay() {
  const Root baton{mutator_, any_value().settled().real};
  const std::size_t runners = 2 + below(4);
  const std::size_t legs = runners + below(3 * runners);
  const Root ring{mutator_, make_array(mutator_, runners)};
  const auto runner = [&](std::size_t leg) { return ring->at(leg % runners); };

  std::size_t leg = 0;
  const Script run_a_leg = [&](Value passed) {
    require(passed == baton, "a stack was given another value");
    if (leg == legs) return api().return_value(baton);
    const Value current = api().current_stack();
    require(current == runner(leg), "another stack is running");
    require(api().status(current) == StackStatus::running &&
                api().status(runner(leg + 1)) == StackStatus::suspended,
            "a stack's status differs");
    push_deliveries(below(4));
    push<ScriptedFrame>(mutator_, &run_a_leg);
    stir();
    return ++leg == legs ? api().suspend(baton) : api().switch_to(runner(leg), baton);
  };
  for (std::size_t i = 0; i < runners; ++i) {
    const Value stack = api().make_stack(make<ScriptedFunction>(mutator_, &run_a_leg));
    store(mutator_, ring, i, stack);
  }
  const Value result = api().resume(runner(0), baton);
  require(result == baton && leg == legs, "a relay ended wrongly");
  for (std::size_t i = 0; i < runners; ++i) {
    end_runner(runner(i), baton);
    require(api().status(runner(i)) == StackStatus::finished, "a stack has not finished");
  }
}

void RandomMutator::end_runner(Value stack, Value baton) {
  if (one_in(3)) return api().drop(stack);
  const Root expected{mutator_, baton};
  const bool raises = one_in(2);
  try {
    const Value result = raises ? api().run([&] { return api().raise_in(stack, baton); })
                                : api().resume(stack, baton);
    require(!raises && result == expected, "a stack gave another result");
  } catch (const Raised& raised) {
    require(raises && raised.belongs_to(heap_) && raised.value() == expected,
            "a stack raised another value");
  }
}

/// Forces a thunk that a suspended stack is evaluating.
void RandomMutator::wait_for_a_thunk() {
  const Root target{mutator_, any_value().settled().real};
  const bool awaits_its_value = one_in(4);
  const Script pause = [&](Value /*ignored*/) {
    if (awaits_its_value) return api().suspend(Value{});
    push_deliveries(below(4));
    return suspend_then_evaluate(target);
  };
  const Script start = [&](Value argument) { return api().evaluate(argument); };
  const Root thunk{mutator_, make<ScriptedThunk>(mutator_, &pause, Value{})};
  const Root owner{mutator_, api().make_stack(make<ScriptedFunction>(mutator_, &start))};
  require(api().resume(owner, thunk) == Value{}, "a thunk did not suspend its stack");
  stir();
  // Rarely, since it takes a major collection.
  if (one_in(12))
    require_thrown<DeadlockError>([&] { return api().force(thunk); }, "a deadlock was missed");

  int waits = 0;
  Script handler = [&](Value waited_for) {
    require(waited_for == owner, "the wait handler was given another stack");
    ++waits;
    stir();
    return one_in(2) ? api().switch_to(owner, target) : api().yield_to(owner, target);
  };
  const auto waiting = wait_by(mutator_, handler, in_c());
  const bool is_dropped = one_in(3);
  if (is_dropped) api().drop(owner);
  if (is_dropped && awaits_its_value) {
    return require_thrown<AbandonedError>([&] { return api().force(thunk); },
                                          "a thunk was given a value that nobody sent");
  }
  const Value value = api().force(thunk);
  require(value == target && peek(thunk) == target,
          "a thunk that was waited for has another value");
  require(waits == (is_dropped ? 0 : 1), "the wait handler ran out of turn");
}

}  // namespace thunkery::test
