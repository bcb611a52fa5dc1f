#include "tests/c/types.h"

static int evaluations;

/// The stream from `n` up.
typedef struct {
  thk_int n;
} From;
THK_THUNK(From);
THK_THUNK_ENTRY(From, mutator, self) {
  ++evaluations;
  const thk_value rest = THK_MAKE(mutator, From, self.n + 1);
  return thk_return(mutator, thk_failed(rest) ? rest : THK_MAKE(mutator, Cons, self.n, rest));
}

typedef struct {
  thk_int left;
} Index;
THK_FRAME(Index);
THK_ENTRY(Index, mutator, stream) {
  const thk_int left = THK_POP(mutator, Index).left;
  if (left == 0) return thk_return(mutator, thk_integer(THK_AS(Cons, stream)->head));
  thk_value tail = THK_AS(Cons, stream)->tail;
  if (!THK_RESERVE_STACK(mutator, THK_BYTES(Index), tail)) return thk_failed_step();
  THK_PUT_FRAME(mutator, Index, left - 1);
  return thk_evaluate(mutator, tail);
}

THK_NO_FIELDS(Nth);
THK_FUNCTION(Nth, 2);
THK_ENTRY(Nth, mutator, self) {
  const thk_value* arguments = thk_pop_arguments(mutator, 2);
  const thk_int n = thk_as_integer(arguments[0]);
  thk_value stream = arguments[1];
  if (!THK_KEEPING(mutator, THK_PUSH(mutator, Index, n), stream)) return thk_failed_step();
  return thk_evaluate(mutator, stream);
}

/// Applies `function` to `argument`, by hand; it raises that if there is no function.
typedef struct {
  thk_value function;
  thk_value argument;
} Applied;
THK_THUNK(Applied, function, argument);
THK_THUNK_COMPUTE(Applied, mutator, self) {
  ++evaluations;
  if (thk_is_immediate(self.function)) return thk_throw(mutator, self.argument);
  return thk_apply(mutator, self.function, &self.argument, 1);
}

static thk_value nth_of(thk_mutator* mutator, thk_int n) {
  thk_value index = thk_integer(n);
  return thk_apply(mutator, THK_MAKE(mutator, Nth), &index, 1);
}

C_TEST(a_table_is_directly_before_its_code) {
  CHECK(thk_entry(THK_INFO(Nth)) == THK_CODE(Nth));
  CHECK((THK_INFO(Nth).header == (uintptr_t)THK_CODE(Nth)) == THK_TABLES_NEXT_TO_CODE);
  const thk_info_table* table = thk_table(THK_INFO(Applied));
  CHECK(table->kind == THK_KIND_THUNK && table->payload_words == 3 && table->pointer_mask == 7);
  CHECK(thk_looks_like_info_ptr(THK_INFO(Index).header));
}

C_TEST(a_type_has_a_name_and_a_tag) {
  CHECK(strcmp(thk_name(THK_INFO(Nth)), "Nth") == 0);
  CHECK(strcmp(thk_name(thk_info_of(range(mutator, 1))), "Cons") == 0);
  CHECK(THK_TAG(Cons) == 1 && THK_TAG(From) == 0);
  CHECK(THK_TAG(Nth) == 2 && thk_has_tag(THK_MAKE(mutator, Nth), THK_TAG(Nth)));
}

C_TEST(thunks_are_evaluated_once_and_functions_are_curried) {
  thk_value stream = THK_MAKE(mutator, From, 10);
  const thk_value hundredth = THK_KEEPING(mutator, nth_of(mutator, 100), stream);
  CHECK(thk_arity(hundredth) == 1);
  const thk_root answer = thk_root_push(mutator, THK_MAKE(mutator, Applied, hundredth, stream));
  evaluations = 0;
  CHECK_INTEGER(thk_force(mutator, thk_root_get(answer)), 110);
  CHECK_INTEGER(thk_peek(thk_root_pop(mutator, answer)), 110);
  CHECK(evaluations == 102);
  const thk_value tail =
      thk_force(mutator, thk_make_selector(mutator, THK_MAKE(mutator, From, 1), 1));
  CHECK(THK_AS(Cons, tail)->head == 2);
}

C_TEST(a_selector_shares_a_reservation_with_its_selectee) {
  CHECK(THK_RESERVE(mutator, THK_BYTES(Cons) + THK_SELECTOR_BYTES));
  const thk_value cell = THK_PUT(mutator, Cons, 1, thk_integer(2));
  thk_value selector = thk_put_selector(mutator, cell, 1);
  CHECK(THK_KEEPING(mutator, thk_collect(mutator, THK_MAJOR), selector));
  CHECK_INTEGER(selector, 2);
}

/// Adds to what is returned or raised to it.
typedef struct {
  double amount;
  thk_value list;
} Add;
THK_FRAME(Add, list);
THK_ENTRY(Add, mutator, value) {
  const Add frame = THK_POP(mutator, Add);
  return thk_return(mutator,
                    thk_integer(thk_as_integer(value) + (thk_int)frame.amount + sum(frame.list)));
}

static thk_step evaluate_under_a_handler(thk_mutator* mutator, void* root) {
  const thk_value list = range(mutator, 2);
  if (!THK_PUSH(mutator, Add, 100.0, list) || !thk_push_try(mutator)) return thk_failed_step();
  return thk_evaluate(mutator, thk_root_get(*(thk_root*)root));
}

C_TEST(a_failure_in_c_code_is_an_exception_that_its_thunk_repeats) {
  thk_root raiser =
      thk_root_push(mutator, THK_MAKE(mutator, Applied, thk_integer(0), thk_integer(7)));
  evaluations = 0;
  CHECK(thk_failed(thk_force(mutator, thk_root_get(raiser))));
  CHECK_INTEGER(thk_raised_value(), 7);
  CHECK(failed_with(THK_RAISED, "not caught"));
  CHECK_INTEGER(thk_run(mutator, evaluate_under_a_handler, &raiser), 110);
  CHECK(evaluations == 1);

  const thk_value no_function = range(mutator, 1);
  thk_root_set(mutator, raiser, THK_MAKE(mutator, Applied, no_function, thk_integer(0)));
  CHECK(thk_failed(thk_run(mutator, evaluate_under_a_handler, &raiser)) &&
        failed_with(THK_INVALID_ARGUMENT, "not a function"));
  thk_root_pop(mutator, raiser);
}

/// Counts down by tail calls, with an interruptible check in each. It yields each tenth number.
typedef struct {
  bool yields;
} Countdown;
THK_FUNCTION(Countdown, 1);

typedef struct {
  thk_value function;
  thk_int n;
} GoOn;
THK_FRAME(GoOn, function);
THK_ENTRY(GoOn, mutator, ignored) {
  const GoOn frame = THK_POP(mutator, GoOn);
  return THK_CALL(mutator, frame.function, thk_integer(frame.n));
}

THK_ENTRY(Countdown, mutator, self) {
  const thk_int n = thk_as_integer(thk_pop_arguments(mutator, 1)[0]);
  if (n == 0) return thk_raise(mutator, thk_integer(-1));
  if (!THK_RESERVE_INTERRUPTIBLY(mutator, THK_BYTES(Cons), self)) return thk_failed_step();
  THK_PUT(mutator, Cons, n, thk_integer(0));
  if (!THK_AS(Countdown, self)->yields || n % 10 != 0)
    return THK_CALL(mutator, self, thk_integer(n - 1));
  return THK_PUSH(mutator, GoOn, self, n - 1) ? thk_suspend(mutator, thk_integer(n))
                                              : thk_failed_step();
}

C_TEST(a_stack_is_a_generator) {
  const thk_root stack =
      thk_root_push(mutator, thk_make_stack(mutator, THK_MAKE(mutator, Countdown, true)));
  CHECK_INTEGER(thk_resume(mutator, thk_root_get(stack), thk_integer(25)), 20);
  CHECK_INTEGER(thk_resume(mutator, thk_root_get(stack), thk_integer(0)), 10);
  CHECK(thk_stack_status(thk_root_get(stack)) == THK_SUSPENDED &&
        thk_stack_status(thk_current_stack(mutator)) == THK_RUNNING);
  CHECK(thk_failed(thk_resume(mutator, thk_root_get(stack), thk_integer(0))) &&
        failed_with(THK_RAISED, "raised"));
  CHECK(thk_stack_status(thk_root_pop(mutator, stack)) == THK_FINISHED);
  CHECK(!thk_drop(mutator, range(mutator, 1)) &&
        failed_with(THK_INVALID_ARGUMENT, "Stack is needed"));
}

static thk_value count_and_go_on(thk_mutator* mutator, thk_value interrupted, void* count) {
  ++*(int*)count;
  thk_set_poll_event(mutator, true);
  return interrupted;
}

static bool raise_the_count(thk_mutator* mutator, uint64_t count, void* data) {
  (void)data;
  return !thk_failed(thk_throw(mutator, thk_integer((thk_int)count + 40)));
}

C_TEST(handlers_run_at_interruptible_checks_and_may_raise) {
  const thk_root countdown = thk_root_push(mutator, THK_MAKE(mutator, Countdown, false));
  thk_value n = thk_integer(300);
  int polls = 0;
  CHECK(thk_set_poll_handler(mutator, count_and_go_on, &polls) &&
        thk_set_poll_frequency(mutator, 30 * THK_BYTES(Cons)));
  thk_set_poll_event(mutator, true);
  CHECK(thk_failed(thk_apply(mutator, thk_root_get(countdown), &n, 1)) && polls >= 7 &&
        polls <= 10);
  CHECK_INTEGER(thk_raised_value(), -1);
  CHECK(thk_set_poll_handler(mutator, NULL, NULL));

  CHECK(thk_set_interrupt_handler(mutator, raise_the_count, NULL));
  thk_mask(mutator);
  thk_interrupt(mutator);
  CHECK(thk_poll(mutator));
  thk_unmask(mutator);
  CHECK(thk_failed(thk_apply(mutator, thk_root_pop(mutator, countdown), &n, 1)));
  CHECK_INTEGER(thk_raised_value(), 41);
  thk_clear_error();
}

#define TEN(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8, p##9
#define TEN_TIMES(x) x, x, x, x, x, x, x, x, x, x
typedef struct {
  thk_value TEN(a), TEN(b), TEN(c);
} Wide;
THK_THUNK(Wide, TEN(a), TEN(b), TEN(c));
THK_THUNK_ENTRY(Wide, mutator, self) {
  if (!THK_KEEPING(mutator, thk_collect(mutator, THK_MAJOR), TEN(self.a), TEN(self.b), TEN(self.c)))
    return thk_failed_step();
  return thk_return(mutator, thk_integer(sum(self.a0) + sum(self.c9)));
}

C_TEST(thirty_variables_can_be_captured_and_kept) {
  const thk_value list = range(mutator, 3);
  CHECK_INTEGER(thk_force(mutator, THK_MAKE(mutator, Wide, TEN_TIMES(list), TEN_TIMES(list),
                                            TEN_TIMES(list))),
                12);
}

THK_NO_FIELDS(PollThenSuspend);
THK_FUNCTION(PollThenSuspend, 1);
THK_ENTRY(PollThenSuspend, mutator, self) {
  thk_pop_arguments(mutator, 1);
  thk_preempt(mutator);
  return thk_poll(mutator) ? thk_suspend(mutator, thk_integer(5)) : thk_failed_step();
}

C_TEST(a_step_that_switches_stacks_is_not_preempted) {
  int polls = 0;
  CHECK(thk_set_poll_handler(mutator, count_and_go_on, &polls));
  const thk_value stack = thk_make_stack(mutator, THK_MAKE(mutator, PollThenSuspend));
  CHECK_INTEGER(thk_resume(mutator, stack, thk_integer(0)), 5);
  CHECK(polls == 0);
  CHECK(thk_poll(mutator) && polls == 1);
  CHECK(thk_set_poll_handler(mutator, NULL, NULL));
}

C_TEST(a_caf_lives_while_an_srt_leads_to_it) {
  const thk_value caf = THK_STATIC(From, 0);
  const thk_value* const statics[] = {&caf};
  thk_srt* srt = thk_srt_create(THK_CODE(Nth), statics, 1, NULL, 0);
  const thk_root user = thk_root_push(mutator, THK_MAKE(mutator, Nth));
  evaluations = 0;
  for (int i = 0; i < 2; ++i)
    CHECK(!thk_failed(thk_force(mutator, caf)) && thk_collect(mutator, THK_MAJOR));
  CHECK(evaluations == 1 && statistic(mutator, "cafs_reset") == 0);
  thk_root_pop(mutator, user);
  CHECK(thk_collect(mutator, THK_MAJOR) && statistic(mutator, "cafs_reset") == 1);
  thk_srt_destroy(srt);
}

THK_NO_FIELDS(FirstOfTen);
THK_FUNCTION(FirstOfTen, 10);
THK_ENTRY(FirstOfTen, mutator, self) {
  return thk_return(mutator, thk_pop_arguments(mutator, 10)[0]);
}

static thk_step call_a_root(thk_mutator* mutator, void* data) {
  (void)data;
  const thk_root function = thk_root_push(mutator, THK_MAKE(mutator, FirstOfTen));
  // This may leave an empty segment on top, which the next pop drops.
  thk_root_pop(mutator, thk_root_push(mutator, thk_integer(0)));
  const thk_step step =
      THK_CALL(mutator, thk_root_pop(mutator, function), TEN_TIMES(thk_integer(3)));
  // Under `stress` the limit is the highest address, so that every check fails.
  CHECK(mutator->sp >= mutator->stack_limit || mutator->stack_limit == UINTPTR_MAX);
  return step;
}

C_TEST(the_operands_of_a_call_may_pop_the_stack) {
  const thk_mark mark = thk_mark_roots(mutator);
  for (int depth = 0; depth < 2500; ++depth) {
    thk_root_push(mutator, thk_integer(0));
    CHECK_INTEGER(thk_run(mutator, call_a_root, NULL), 3);
  }
  thk_unwind_to(mutator, mark);
}

C_TEST(a_partial_application_is_not_an_array) {
  CHECK(!thk_fill(mutator, nth_of(mutator, 1), 0, 1, thk_integer(0)) &&
        failed_with(THK_INVALID_ARGUMENT, "PartialApplication was given"));
}

THK_NO_FIELDS(MarkAtDepth);
THK_FUNCTION(MarkAtDepth, 1);
THK_ENTRY(MarkAtDepth, mutator, self) {
  const thk_int depth = thk_as_integer(thk_pop_arguments(mutator, 1)[0]);
  const thk_mark outer = thk_mark_roots(mutator);
  for (thk_int i = 0; i < depth; ++i) thk_root_push(mutator, thk_integer(0));
  thk_root_pop(mutator, thk_root_push(mutator, thk_integer(0)));
  const thk_mark inner = thk_mark_roots(mutator);
  const thk_root root = thk_root_push(mutator, thk_integer(0));
  CHECK(THK_RESERVE_STACK(mutator, 16000));
  thk_root_pop(mutator, root);
  thk_unwind_to(mutator, inner);
  thk_unwind_to(mutator, outer);
  return thk_return(mutator, thk_integer(depth));
}

C_TEST(a_mark_outlasts_the_empty_segment_that_it_was_made_on) {
  for (thk_int depth = 0; depth < 100; ++depth) {
    const thk_value stack = thk_make_stack(mutator, THK_MAKE(mutator, MarkAtDepth));
    CHECK_INTEGER(thk_resume(mutator, stack, thk_integer(depth)), depth);
  }
}
