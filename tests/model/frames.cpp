// The random mutator's frames, and the exceptions that pass over them or are caught there.
#include <algorithm>

#include "tests/model/api.hpp"
#include "tests/model/c_code.h"
#include "tests/model/random_mutator.hpp"
#include "tests/model/scripted.hpp"

namespace thunkery::test {
namespace {

/// Hands what it holds back to the random mutator, and lets through what is returned or raised.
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

}  // namespace

extern "C" bool model_deliver(void* owner, const void* model, thk_value held) {
  return called_from_c<bool>([&] {
    static_cast<RandomMutator*>(owner)->keep({held, *static_cast<const Field*>(model)});
  });
}

void RandomMutator::push_delivery(bool is_handler) {
  const Both held = any_value();
  const Field* model = &graph_.add(held.model);
  if (in_c()) {
    unless_failed(model_push_delivery(c_mutator_, this, model, held.real) &&
                  (!is_handler || thk_push_try(c_mutator_)));
  } else if (is_handler) {
    push_handler<Deliver>(mutator_, this, model, held.real);
  } else {
    push<Deliver>(mutator_, this, model, held.real);
  }
}

void RandomMutator::push_deliveries(std::size_t count) {
  for (; count > 0; --count) push_delivery(false);
}

void RandomMutator::push_some_deliveries() {
  if (one_in(3)) push_deliveries(below(one_in(10) ? std::min<std::size_t>(scale_, 3000) : 4));
}

void RandomMutator::nest_in_frames() {
  api().run([&] {
    push_deliveries(below(scale_));
    run_nested();
    return api().return_value(Value{});
  });
  compared_at_ = 0;
}

Step RandomMutator::raise_somehow(Value exception) {
  if (!one_in(4)) return api().raise(exception);
  if (in_c()) return detail::from_c(thk_return(c_mutator_, thk_throw(c_mutator_, exception)));
  throw Raised{mutator_, exception};
}

void RandomMutator::catch_one() {
  const auto native = set_while_in_scope(can_suspend_, false);
  const Root exception{mutator_, any_value().settled().real};
  const bool raises = one_in(2);
  const bool has_function = one_in(3);
  bool has_called = false;
  const Script handler = [&](Value caught) {
    has_called = true;
    return api().return_value(caught);
  };
  const Value result = api().run([&] {
    has_function ? api().push_handler(make<ScriptedFunction>(mutator_, &handler))
                 : push_delivery(true);
    push_deliveries(any_length());
    return raises ? raise_somehow(exception) : api().evaluate(any_value().real);
  });
  if (!raises || result == failure(Failure::Cause::heap_exhausted)) return;
  require(result == exception && has_called == has_function,
          "a handler was not given what was raised");
}

void RandomMutator::raise_uncaught() {
  Root exception{mutator_, any_value().settled().real};
  const auto raise_it = [&] {
    return api().run([&] {
      push_deliveries(below(4));
      return exception.get().is<Failure>() ? api().raise(exception) : raise_somehow(exception);
    });
  };
  const auto choose = [&](Failure::Cause cause, thk_cause c_cause) {
    exception = in_c() ? unless_failed(thk_failure(c_cause)) : failure(cause);
  };
  switch (below(6)) {
    case 0:
      choose(Failure::Cause::loop, THK_LOOP);
      return require_thrown<LoopError>(raise_it, "a loop was not thrown as one");
    case 1:
      choose(Failure::Cause::stack_overflow, THK_STACK_OVERFLOW);
      return require_thrown<StackOverflow>(raise_it, "an overflow was not thrown as one");
    default:
      require(thk_failed(called_from_c<thk_value>(raise_it)), "an exception was lost");
      if (thk_last_error() != THK_RAISED) rethrow_last_error();
      const absl::Cleanup clear = [] { thk_clear_error(); };
      stir();
      require(exception.get() == Value{thk_raised_value()}, "another value was raised");
  }
}

}  // namespace thunkery::test
