// The random mutator's thunks, functions and stacks. In the model, a thunk is the value that it
// will have, so nothing there changes when it is evaluated.
#include <stdexcept>

#include "tests/model/random_mutator.hpp"

namespace thunkery::test {
namespace {

/// Hands what it holds back to the random mutator, and lets the returned value through.
struct Deliver : Frame {
  RandomMutator* owner;
  const Field* model;
  Value held;
  static Code entry;
};

THUNKERY_ENTRY(Deliver, mutator, value) {
  const auto [owner, model, held] = pop<Deliver>(mutator);
  owner->keep({held, *model});
  return return_value(mutator, value);
}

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

/// Gives an array of what it holds and its three arguments.
struct Gather : Function<3> {
  Value held;
  Value call(Mutator& mutator, std::span<Value> arguments) const {
    const Ref<Array> all = make_array(mutator, 4, held);
    copy(mutator, all, 1, arguments);
    return all;
  }
  static Code entry;
};
THUNKERY_FUNCTION(Gather)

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

struct Constant : Thunk {
  static Value compute(Mutator& mutator) { return range(mutator, 1, 10); }
  static Code entry;
};
THUNKERY_THUNK(Constant)

/// Hands what it holds back to the random mutator when something is raised, and stops that.
struct Catch : Frame {
  RandomMutator* owner;
  const Field* model;
  Value held;
  static Code entry;
};

THUNKERY_ENTRY(Catch, mutator, ignored) {
  const auto [owner, model, held] = pop<Catch>(mutator);
  owner->keep({held, *model});
  return return_value(mutator, Value{});
}

}  // namespace

void RandomMutator::push_deliveries(std::size_t count) {
  for (; count > 0; --count) {
    const Both held = any_value();
    push<Deliver>(mutator_, this, &graph_.add(held.model), held.real);
  }
}

void RandomMutator::nest_in_frames() {
  thunkery::run(mutator_, [&] {
    push_deliveries(below(scale_));
    run_nested();
    return return_value(mutator_, Value{});
  });
  compared_at_ = 0;
}

Both RandomMutator::allocate_thunk() {
  Both thunk = any_value();
  for (std::size_t depth = one_in(10) ? below(40) : 1; depth > 0; --depth) {
    thunk.real = one_in(3) ? make<HandDelay>(mutator_, thunk.real, this)
                           : make<StepDelay>(mutator_, thunk.real, this, &graph_.add(Node{}));
  }
  return thunk;
}

Both RandomMutator::allocate_selector() {
  Both selectee = any_value();
  do {
    Node* node = selectee.node();
    if (node == nullptr || Info { node->header } -> kind != Kind::constructor ||
        node->words.empty())
      break;
    const std::size_t field = below(node->words.size());
    if (std::holds_alternative<RawWord>(node->words[field])) break;
    node->is_fixed = true;
    selectee = {make_selector(mutator_, selectee.real, field), node->words[field]};
  } while (!one_in(3));
  return selectee;
}

Step RandomMutator::continue_thunk(Value target) {
  const Root kept{mutator_, target};
  if (one_in(3)) push_deliveries(below(one_in(10) ? std::min<std::size_t>(scale_, 3000) : 4));
  if (one_in(30)) run_nested();
  if (one_in(60)) return raise(mutator_, any_value().real);
  if (one_in(20)) interrupt_by_throwing();
  if (!can_suspend_ || !one_in(5)) return evaluate(mutator_, kept);
  push<ThenEvaluate>(mutator_, kept);
  return suspend(mutator_, Value{});
}

Value RandomMutator::compute_thunk(Value target) {
  const Root kept{mutator_, target};
  const auto native = set_while_in_scope(can_suspend_, false);
  if (one_in(30)) run_nested();
  if (one_in(100)) throw Interruption{};
  if (one_in(20)) interrupt_by_throwing();
  return one_in(2) ? force(mutator_, kept) : kept;
}

void RandomMutator::interrupt_by_throwing() {
  mutator_.set_interrupt_handler([](Mutator& /*mutator*/) { throw Interruption{}; });
  mutator_.interrupt();
  poll(mutator_);
}

void RandomMutator::force_one() {
  const auto native = set_while_in_scope(can_suspend_, false);
  Both both = any_value();
  for (int i = 0; i < 10 && peek(both.real).is_evaluated(); ++i) both = any_value();
  keep({force(mutator_, both.real), both.model});
}

void RandomMutator::catch_one() {
  const auto native = set_while_in_scope(can_suspend_, false);
  thunkery::run(mutator_, [&] {
    const Both held = any_value();
    push_handler<Catch>(mutator_, this, &graph_.add(held.model), held.real);
    push_deliveries(any_length());
    return one_in(2) ? raise(mutator_, any_value().real) : evaluate(mutator_, any_value().real);
  });
}

void RandomMutator::apply_one() {
  const Word partial = info_of<detail::PartialApplication>().header();
  const Both function = any_node([&](const Node& node) {
    return node.header == partial || node.header == info_of<Gather>().header();
  });
  if (function.node() == nullptr) {
    const Both held = any_value();
    return keep(born_fixed(make<Gather>(mutator_, held.real), {held.model}));
  }

  // As in a partial application: a length, the function, then its arguments.
  std::vector<Field> words = function.node()->words;
  if (function.node()->header != partial) words = {RawWord{1}, function.model};
  std::vector<Value> arguments;
  while (words.size() < 5 && (arguments.empty() || one_in(2))) {
    const Both argument = any_value();
    arguments.push_back(argument.real);
    words.push_back(argument.model);
  }
  words[0] = RawWord{static_cast<Word>(words.size() - 1)};
  if (words.size() == 5) words[1] = std::get<Node*>(words[1])->words[0];
  keep(born_fixed(apply(mutator_, function.real, arguments), words));
}

Step RandomMutator::continue_coroutine() {
  if (one_in(10)) return return_value(mutator_, Value{});
  if (one_in(3)) push_deliveries(below(one_in(10) ? std::min<std::size_t>(scale_, 3000) : 4));
  if (one_in(3)) {
    push<InCoroutine>(mutator_, this, nullptr);
    return suspend(mutator_, Value{});
  }
  const Both both = one_in(2) ? allocate_thunk() : any_value();
  keep(both);
  return evaluate_for<InCoroutine>(mutator_, both.real, this, &graph_.add(both.model));
}

void RandomMutator::use_a_stack() {
  Both both = any_node([](const Node& node) { return node.header == info_of<Stack>().header(); });
  if (both.node() == nullptr || status(both.real.as<Stack>()) == StackStatus::finished) {
    both = born_fixed(make_stack(mutator_, make<Coroutine>(mutator_, this)), {});
    keep(both);
  }
  if (both.node()->is_busy) return;
  const auto stack = both.real.as<Stack>();
  if (one_in(10)) return drop(mutator_, stack);

  const auto busy = set_while_in_scope(both.node()->is_busy, true);
  const auto suspendable = set_while_in_scope(can_suspend_, true);
  if (!one_in(10)) return static_cast<void>(resume(mutator_, stack, Value{}));
  thunkery::run(mutator_, [&] { return raise_in(mutator_, stack, Value{}); });
}

void RandomMutator::use_the_caf() {
  static const Value caf = make_static<Constant>();
  const bool was_kept = held_caf_.get() == caf;
  const auto native = set_while_in_scope(can_suspend_, false);
  held_caf_ = Value{};
  const Root kept{mutator_, caf};
  const Value list = force(mutator_, caf);
  require(workloads::sum(list.as<workloads::Cons>()) == 55, "a CAF differs");
  const std::uint64_t before = std::exchange(caf_identity_, identity(mutator_, list));
  require(!was_kept || caf_identity_ == before, "a live CAF was reset");
  held_caf_ = one_in(2) ? caf : Value{};
}

}  // namespace thunkery::test
