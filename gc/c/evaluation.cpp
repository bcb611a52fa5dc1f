// c/evaluation.h and c/stacks.h.
#include <vector>

#include "gc/c/conversions.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

// thk_put_selector() writes one by hand.
static_assert(THK_SELECTOR_BYTES == 2 * word_size + sizeof(detail::Selector));

THK_BEGIN_DECLARATIONS

[[gnu::noinline]] thk_value thk_run(thk_mutator* mutator, thk_step (*start)(thk_mutator*, void*),
                                    void* data) {
  return safe_point_from_c<thk_value>(mutator, [&] {
    given(start, "a function");
    return run(from_c(mutator), [&] { return from_c(start(mutator, data)); });
  });
}

[[gnu::noinline]] thk_value thk_force_slowly(thk_mutator* mutator, thk_value value) {
  return safe_point_from_c<thk_value>(mutator, [&] {
    if (thk_failed(value)) rethrow_last_error();
    return force(from_c(mutator), value);
  });
}

[[gnu::noinline]] thk_value thk_make_selector(thk_mutator* mutator, thk_value selectee,
                                              size_t field) {
  return safe_point_from_c<thk_value>(
      mutator, [&] { return make_selector(from_c(mutator), selectee, field); });
}

[[gnu::noinline]] thk_step thk_call(thk_mutator* mutator, thk_value function, thk_value* arguments,
                                    size_t count) {
  return safe_point_from_c<thk_step>(
      mutator, [&] { return call(from_c(mutator), function, from_c(arguments, count)); });
}

[[gnu::noinline]] thk_value thk_apply(thk_mutator* mutator, thk_value function,
                                      thk_value* arguments, size_t count) {
  return safe_point_from_c<thk_value>(mutator, [&] {
    return thunkery::apply(from_c(mutator), function, from_c(arguments, count));
  });
}

size_t thk_arity(thk_value value) { return arity(value); }

thk_step thk_raise(thk_mutator* mutator, thk_value exception) {
  return thk_failed(exception) ? thk_failed_step() : to_c(raise(from_c(mutator), exception));
}

[[gnu::noinline]] bool thk_push_handler(thk_mutator* mutator, thk_value function) {
  return safe_point_from_c<bool>(mutator, [&] { push_handler(from_c(mutator), Value{function}); });
}

thk_value thk_failure(thk_cause cause) {
  return called_from_c<thk_value>([&] {
    if (const auto number = static_cast<unsigned>(cause); number > THK_ABANDONED)
      throw std::invalid_argument{absl::StrFormat("thunkery: %d is not a thk_cause", number)};
    return failure(static_cast<Failure::Cause>(cause));
  });
}

thk_srt* thk_srt_create(thk_code* code, const thk_value* const* statics, size_t static_count,
                        thk_code* const* other_code, size_t other_count) {
  return called_from_c<thk_srt*>([&] {
    std::vector<const Value*> variables;
    for (const thk_value* variable : std::span{statics, static_count})
      variables.push_back(reinterpret_cast<const Value*>(variable));
    std::vector<Code*> others;
    for (thk_code* other : std::span{other_code, other_count}) others.push_back(from_c(other));
    return to_c(new Srt{from_c(code), std::move(variables), std::move(others)});
  });
}

void thk_srt_destroy(thk_srt* srt) { delete from_c(srt); }

[[gnu::noinline]] thk_value thk_make_stack(thk_mutator* mutator, thk_value function) {
  return safe_point_from_c<thk_value>(mutator,
                                      [&] { return make_stack(from_c(mutator), function); });
}

[[gnu::noinline]] thk_value thk_current_stack(thk_mutator* mutator) {
  return safe_point_from_c<thk_value>(mutator, [&] { return current_stack(from_c(mutator)); });
}

thk_status thk_stack_status(thk_value stack) {
  return called_from_c<thk_status>([&] {
    return static_cast<thk_status>(THK_SUSPENDED + static_cast<int>(status(checked<Stack>(stack))));
  });
}

[[gnu::noinline]] thk_value thk_resume(thk_mutator* mutator, thk_value stack, thk_value value) {
  return safe_point_from_c<thk_value>(
      mutator, [&] { return resume(from_c(mutator), checked<Stack>(stack), value); });
}

[[gnu::noinline]] thk_step thk_switch_to(thk_mutator* mutator, thk_value stack, thk_value value) {
  return safe_point_from_c<thk_step>(
      mutator, [&] { return switch_to(from_c(mutator), checked<Stack>(stack), value); });
}

[[gnu::noinline]] thk_step thk_suspend(thk_mutator* mutator, thk_value value) {
  return safe_point_from_c<thk_step>(mutator, [&] { return suspend(from_c(mutator), value); });
}

[[gnu::noinline]] thk_step thk_yield_to(thk_mutator* mutator, thk_value stack, thk_value value) {
  return safe_point_from_c<thk_step>(
      mutator, [&] { return yield_to(from_c(mutator), checked<Stack>(stack), value); });
}

[[gnu::noinline]] thk_step thk_yield(thk_mutator* mutator, thk_value value) {
  return safe_point_from_c<thk_step>(mutator, [&] { return yield(from_c(mutator), value); });
}

[[gnu::noinline]] thk_step thk_raise_in(thk_mutator* mutator, thk_value stack,
                                        thk_value exception) {
  return safe_point_from_c<thk_step>(
      mutator, [&] { return raise_in(from_c(mutator), checked<Stack>(stack), exception); });
}

bool thk_drop(thk_mutator* mutator, thk_value stack) {
  return called_from_c<bool>([&] { drop(from_c(mutator), checked<Stack>(stack)); });
}

bool thk_set_wait_handler(thk_mutator* mutator, thk_step (*handler)(thk_mutator*, thk_value, void*),
                          void* data) {
  return called_from_c<bool>([&] {
    if (handler == nullptr) return from_c(mutator).set_wait_handler({});
    from_c(mutator).set_wait_handler(
        [=](Mutator& /*self*/, Ref<Stack> owner) { return from_c(handler(mutator, owner, data)); });
  });
}

THK_END_DECLARATIONS

}  // namespace thunkery::inline THUNKERY_VARIANT
