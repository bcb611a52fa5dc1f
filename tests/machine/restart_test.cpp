// Steps that an asynchronous exception cuts short, and thunks whose stack is never resumed.
#include <vector>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

struct Deadline {};

/// More checks than a step may pass with an exception pending.
constexpr Int long_step = 1100;

class RestartTest : public LazyTest {
 protected:
  RestartTest() {
    mutator.set_interrupt_handler([](Mutator& /*mutator*/) { throw Deadline{}; });
  }

  /// Puts `cells` more on a list. A timeout arrives as it starts, the first time.
  Step extend(Value list, Int cells = long_step) {
    if (++starts == 1) mutator.interrupt();
    for (Int i = 0; i < cells; ++i) list = make<Cons>(interruptible(mutator), 1, list.as<Cons>());
    return give(list);
  }
  /// The first attempt must time out.
  std::int64_t sum_at_the_second_attempt(Value thunk) {
    const Root kept{mutator, thunk};
    EXPECT_THROW(force(mutator, kept), Deadline);
    major();
    return sum(force(mutator, kept).as<Cons>());
  }

  int starts = 0;
};
THUNKERY_PLAIN_AND_STRESSED(RestartTest);

TEST_P(RestartTest, AThunksOwnStepStartsAgainFromItsFields) {
  const Root inner{mutator, stepping([&](Value held) { return extend(held); }, cons(5))};
  const auto add_a_cell = [&](Value held) {
    ++evaluations;
    push_then([&](Value list, Value /*held*/) { return give(cons(7, list.as<Cons>())); });
    return evaluate(mutator, held);
  };
  EXPECT_EQ(sum_at_the_second_attempt(stepping(add_a_cell, inner)), 7 + long_step + 5);
  EXPECT_EQ(starts, 2);
  EXPECT_EQ(evaluations, 1);
}

TEST_P(RestartTest, AThunkInTailPositionStartsAgainWhetherItIsYoungOrOld) {
  for (const bool is_old : {false, true}) {
    starts = 0;
    const Root inner{mutator, stepping([&](Value held) { return extend(held); }, cons(5))};
    if (is_old) make_all_old();
    EXPECT_EQ(sum_at_the_second_attempt(delay(inner)), long_step + 5);
    EXPECT_EQ(sum(force(mutator, inner).as<Cons>()), long_step + 5);
    EXPECT_EQ(starts, 2);
  }
}

TEST_P(RestartTest, AFramesStepStartsAgainFromItsFrameAndItsValue) {
  const auto first = [&](Value /*held*/) {
    ++evaluations;
    push_then([&](Value returned,
                  Value held) { return extend(cons(held.as<Cons>()->head, returned.as<Cons>())); },
              cons(30));
    return give(cons(4));
  };
  EXPECT_EQ(sum_at_the_second_attempt(stepping(first)), long_step + 34);
  EXPECT_EQ(evaluations, 1);
}

TEST_P(RestartTest, AFunctionsStepStartsAgainFromItsArgumentsHoweverMany) {
  for (const std::size_t arity : {std::size_t{1}, std::size_t{100}}) {
    starts = 0;
    const auto first = [&](Value /*held*/) {
      const Root callee{mutator, function(arity, [&](std::span<Value> arguments, Value /*held*/) {
                          return extend(std::exchange(arguments.back(), {}));
                        })};
      std::vector<Value> arguments(arity);
      arguments.back() = cons(9);
      return call(mutator, callee, arguments);
    };
    EXPECT_EQ(sum_at_the_second_attempt(stepping(first)), long_step + 9);
  }
}

TEST_P(RestartTest, TheFramesThatAStepHadPushedAreNotLeftBehind) {
  const auto first = [&](Value /*held*/) {
    for (int i = 0; i < 3000; ++i)
      push_then([&](Value list, Value /*held*/) { return give(cons(1, list.as<Cons>())); });
    return extend(Value{});
  };
  EXPECT_EQ(sum_at_the_second_attempt(stepping(first)), long_step + 3000);
}

TEST_P(RestartTest, AStepThatCallsForceStartsAgainAndWhatItForcedResumes) {
  const Value inner = stepping([&](Value held) { return extend(held, 10); }, cons(5));
  const auto outer = [&](Value held) { return give(cons(1, force(mutator, held).as<Cons>())); };
  EXPECT_EQ(sum_at_the_second_attempt(stepping(outer, inner)), 16);
  EXPECT_EQ(starts, 1);
}

TEST_P(RestartTest, AShortStepEndsAndIsNotRepeated) {
  const Value thunk = stepping([&](Value held) { return extend(held, 1000); });
  EXPECT_EQ(sum_at_the_second_attempt(thunk), 1000);
  EXPECT_EQ(starts, 1);
}

TEST_P(RestartTest, AStepThatPoppedAnothersFrameRaisesAnErrorOfItsOwn) {
  const auto first = [&](Value /*held*/) {
    push<Padding>(mutator);
    push_then([&](Value /*returned*/, Value /*held*/) {
      pop<Padding>(mutator);
      return extend(Value{});
    });
    return give(Value{});
  };
  const Root thunk{mutator, stepping(first)};
  EXPECT_THROW(force(mutator, thunk), Deadline);
  EXPECT_THAT([&] { force(mutator, thunk); }, throws<Raised>("abandoned"));
}

/// Collects before it pops, and times out the first time.
struct LateFrame : Frame {
  Value list;
  int* starts;
  static Code entry;
};
THUNKERY_ENTRY(LateFrame, mutator, value) {
  collect(mutator);
  auto [list, starts] = pop<LateFrame>(mutator);
  if (++*starts == 1) mutator.interrupt();
  for (Int i = 0; i < long_step; ++i) poll(keeping(mutator, list));
  return return_value(mutator, list);
}

TEST_P(RestartTest, ACollectionBeforeAStepsPopChangesNothing) {
  const auto first = [&](Value held) {
    push<LateFrame>(mutator, held, &starts);
    return give(Value{});
  };
  EXPECT_EQ(sum_at_the_second_attempt(stepping(first, cons(5))), 5);
}

TEST_P(RestartTest, AHandlerThatRaisesAPassingFailureAgainRunsOnce) {
  const Root thunk{
      mutator, stepping([&](Value /*held*/) {
        push_catch([&](Value raised, Value /*held*/) -> Step {
          ++starts;
          throw Raised{mutator, raised};
        });
        push_then([](Value /*returned*/, Value /*held*/) -> Step { throw std::bad_alloc{}; });
        return give(Value{});
      })};
  EXPECT_ANY_THROW(force(mutator, thunk));
  EXPECT_THAT([&] { force(mutator, thunk); }, throws<Raised>("abandoned"));
  EXPECT_EQ(starts, 1);
}

class RaisedAgainTest : public RestartTest {
 protected:
  RaisedAgainTest() {
    mutator.set_interrupt_handler([&](Mutator& self) { throw Raised{self, timeout}; });
  }
  /// Evaluates `inner` under a handler frame that raises what `next` makes of the exception.
  Value guarded(const Handle<>& inner, const std::function<Value(Value)>& next) {
    return stepping([this, &inner, next](Value /*held*/) {
      push_catch([this, next](Value raised, Value /*held*/) {
        collect(keeping(mutator, raised));
        return raise(mutator, next(raised));
      });
      return evaluate(mutator, inner);
    });
  }

  const Handle<> timeout{heap, cons(99)};
  const Handle<> slow{heap, by_hand([&](Value /*held*/) {
                        if (++starts == 1) mutator.interrupt();
                        return poll(mutator), integer(1);
                      })};
};
THUNKERY_PLAIN_AND_STRESSED(RaisedAgainTest);

TEST_P(RaisedAgainTest, ATimeoutThatHandlerFramesPassOnIsNoThunksResult) {
  const Handle<> inner{heap, guarded(slow, std::identity{})};
  const Handle<> outer{heap, guarded(inner, std::identity{})};
  const Value raised = raised_by(outer);
  EXPECT_EQ(raised, timeout.get());
  EXPECT_THROW(force(mutator, inner), AbandonedError);
  EXPECT_THROW(force(mutator, outer), AbandonedError);
  EXPECT_EQ(force_integer(slow), 1);
}

TEST_P(RaisedAgainTest, AnotherExceptionThatTheHandlerRaisesIsTheThunksResult) {
  const Root thunk{mutator, guarded(slow, [](Value /*raised*/) { return integer(5); })};
  for (int i = 0; i < 2; ++i) EXPECT_EQ(raised_by(thunk), integer(5));
}

TEST_P(RaisedAgainTest, AHandWrittenThunkThatThrowsATimeoutAgainStartsAgain) {
  const Root thunk{mutator, by_hand([&](Value /*held*/) {
                     try {
                       return force(mutator, slow);
                     } catch (const Raised& raised) {
                       throw Raised{mutator, raised.value()};
                     }
                   })};
  EXPECT_THROW(force(mutator, thunk), Raised);
  EXPECT_EQ(force_integer(thunk), 1);
}

/// Pops itself as a back end might that knows nothing of a step's inputs.
struct EmittedFrame : Frame {
  Int round;
  static Code entry;
};
THUNKERY_ENTRY(EmittedFrame, mutator, value) {
  // This leaves the inputs as the trampoline alone would.
  thk_begin_step(&mutator.registers(), value);
  const auto round = static_cast<Int>(pointer_to<Word>(mutator.registers().sp)[1]);
  mutator.registers().sp += 2 * word_size;
  if (round != 0) return return_value(mutator, Value::integer(round));
  push<EmittedFrame>(mutator, 1);
  mutator.interrupt();
  while (true) poll(mutator);
}

TEST_P(RestartTest, AStepThatDidNotRecordItsPopIsNotStartedAgainOnOtherFrames) {
  const Root thunk{mutator, stepping([&](Value /*held*/) {
                     push<EmittedFrame>(mutator, 0);
                     return give(Value{});
                   })};
  EXPECT_THROW(force(mutator, thunk), Deadline);
  EXPECT_THAT([&] { force(mutator, thunk); }, throws<Raised>("abandoned"));
}

TEST(Restart, AStepThatAsksAFullHeapForAMebibyteGetsItOnceThereIsRoom) {
  LazyRuntime runtime{"verify,max-heap=8M"};
  Mutator& mutator = runtime.mutator;
  const auto big = [&](Value held) {
    const Int extra = held.as<Cons>()->head;
    return runtime.give(
        integer(static_cast<Int>(make_raw_array<char>(mutator, mib)->size()) + extra));
  };
  const Root thunk{mutator, runtime.successors(3, runtime.stepping(big, runtime.cons(10)))};
  Root ballast{mutator, fill_all_but(mutator, 100 * kib)};
  for (int attempt = 0; attempt < 5; ++attempt) ASSERT_THROW(force(mutator, thunk), HeapExhausted);
  ballast = List{};
  EXPECT_EQ(runtime.force_integer(thunk), mib + 13);
}

TEST(Restart, AStepThatOutgrowsTheHeapGetsItsValueOnceThereIsRoom) {
  LazyRuntime runtime{"verify,max-heap=8M"};
  const Root thunk{runtime.mutator, runtime.stepping([&](Value /*held*/) {
                     return runtime.give(range(runtime.mutator, 1, cells_in(2 * mib)));
                   })};
  Root ballast{runtime.mutator, fill_all_but(runtime.mutator, mib)};
  EXPECT_THROW(force(runtime.mutator, thunk), HeapExhausted);
  ballast = List{};
  EXPECT_EQ(sum(force(runtime.mutator, thunk).as<Cons>()), sum_to(cells_in(2 * mib)));
}

TEST(Restart, ThunksThatOverflowedTheNativeStackCanBeForcedFromTheInsideOut) {
  LazyRuntime runtime{""};
  Mutator& mutator = runtime.mutator;
  constexpr std::size_t depth = 200'000;
  const Root chain{mutator, make_array(mutator, depth)};
  const auto one_more = [&](Value held) {
    return runtime.give(integer(runtime.force_integer(held) + 1));
  };
  for (std::size_t i = 1; i < depth; ++i) {
    const Value thunk = runtime.stepping(one_more, chain->at(i - 1));
    store(mutator, chain, i, thunk);
  }
  try {
    force(mutator, chain->at(depth - 1));
    GTEST_SKIP() << "the native stack has room for them all";
  } catch (const StackOverflow&) {
  }
  for (std::size_t i = 0; i < depth; ++i) ASSERT_EQ(runtime.force_integer(chain->at(i)), i);
}

TEST(Restart, AStepThatConsumesAStreamRunsInConstantSpace) {
  for (const char* options : {"", "max-heap=4M"}) {
    LazyRuntime runtime{options};
    runtime.mutator.set_interrupt_handler([](Mutator& /*mutator*/) { throw Deadline{}; });
    const auto consume = [&](Value stream) {
      for (std::size_t i = 0; i < 256 * mib / cons_bytes; ++i)
        stream = force(runtime.mutator, stream).as<Stream>()->tail;
      runtime.mutator.interrupt();
      while (true) poll(runtime.mutator);
      return Step{};
    };
    const Root thunk{runtime.mutator, runtime.stepping(consume, make<From>(runtime.mutator, 0))};
    EXPECT_THROW(force(runtime.mutator, thunk), Deadline);
    EXPECT_LT(runtime.statistics().peak_footprint_bytes, 48 * mib);
    // The head of the stream has gone, so the step cannot start again.
    EXPECT_THAT([&] { force(runtime.mutator, thunk); }, throws<Raised>("abandoned"));
  }
}

TEST(Restart, AStepThatWorksForNoThunkKeepsNoInputs) {
  LazyRuntime runtime;
  Root<> key{runtime.mutator, runtime.cons(1)};
  const Root weak{runtime.mutator, make_weak(runtime.mutator, key)};
  const Value function = runtime.function(1, [&](std::span<Value> arguments, Value /*held*/) {
    key = arguments[0] = Value{};
    runtime.major();
    return runtime.give(integer(weak->key() ? 1 : 0));
  });
  EXPECT_EQ(apply(runtime.mutator, function, key.get()), integer(0));
}

class AbandonedTest : public LazyTest {
 protected:
  /// 100 more than the value that its stack is resumed with.
  Value asking() {
    return successors(100, stepping([&](Value /*held*/) { return suspend(mutator, Value{}); }));
  }
  Ref<Stack> suspended_in(Value thunk) {
    const Root kept{mutator, thunk};
    const Root owner{mutator, stack([&](Value value) { return evaluate(mutator, value); })};
    resume(mutator, owner, kept);
    return owner;
  }
  void expect_abandoned(Value thunk) {
    const Root kept{mutator, thunk};
    for (int i = 0; i < 2; ++i)
      EXPECT_THAT([&] { force(mutator, kept); }, throws<Raised>("abandoned"));
  }
};
THUNKERY_PLAIN_AND_STRESSED(AbandonedTest);

TEST_P(AbandonedTest, AThunkIsNotGivenAnAnswerThatNobodySent) {
  const Root dropped{mutator, asking()};
  drop(mutator, suspended_in(dropped));
  expect_abandoned(dropped);

  const Root forgotten{mutator, asking()};
  suspended_in(forgotten);
  expect_abandoned(forgotten);

  const Root cancelled{mutator, asking()};
  const Root owner{mutator, suspended_in(cancelled)};
  EXPECT_THROW(run(mutator, [&] { return raise_in(mutator, owner, integer(1)); }), Raised);
  expect_abandoned(cancelled);
}

TEST_P(AbandonedTest, AHandlerInsideTheThunkIsGivenTheError) {
  const Root thunk{mutator, stepping([&](Value /*held*/) {
                     push_catch([&](Value raised, Value /*held*/) {
                       return give(integer(raised.is<Failure>() ? 1 : 2));
                     });
                     return evaluate(mutator, asking());
                   })};
  drop(mutator, suspended_in(thunk));
  EXPECT_EQ(force_integer(thunk), 1);
}

TEST_P(AbandonedTest, APreemptedThunkIsNotBlamedForAnotherStacksException) {
  const Root failing{mutator, stack([&](Value value) { return raise(mutator, value); })};
  mutator.set_poll_handler(
      [&](Mutator& /*mutator*/, Ref<Stack> /*interrupted*/) { return failing.get(); });
  const Root thunk{mutator, successors(1, stepping([&](Value /*held*/) {
                                         ++evaluations;
                                         mutator.preempt();
                                         poll(mutator);
                                         return evaluate(mutator, successors(1, integer(1)));
                                       }))};
  EXPECT_THROW(force(mutator, thunk), Raised);
  EXPECT_EQ(force_integer(thunk), 3);
  EXPECT_EQ(evaluations, 1);
}

}  // namespace
}  // namespace thunkery::test
