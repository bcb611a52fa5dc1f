#include <optional>
#include <stdexcept>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

class ExceptionTest : public LazyTest {
 protected:
  /// A thunk that raises a list of `head`.
  Value raising(Int head) {
    return stepping([this, head](Value /*held*/) {
      ++evaluations;
      return raise(mutator, cons(head));
    });
  }
  void push_head_of_exception() {
    push_catch(
        [&](Value raised, Value /*held*/) { return give(integer(raised.as<Cons>()->head)); });
  }
};
THUNKERY_PLAIN_AND_STRESSED(ExceptionTest);

TEST_P(ExceptionTest, AReturnPassesOverTheHandler) {
  const Value result = run(mutator, [&] {
    push_head_of_exception();
    return give(integer(1));
  });
  EXPECT_EQ(result, integer(1));
}

TEST_P(ExceptionTest, TheNearestHandlerTakesItAndMayRaiseAgain) {
  const Value result = run(mutator, [&] {
    push_head_of_exception();
    push_catch(
        [&](Value raised, Value held) {
          return raise(mutator, cons(raised.as<Cons>()->head + held.as<Cons>()->head));
        },
        cons(100));
    return evaluate(mutator, successors(200, raising(5)));
  });
  EXPECT_EQ(result, integer(105));
}

TEST_P(ExceptionTest, AFunctionCanBeTheHandler) {
  const Value result = run(mutator, [&] {
    push_handler(mutator, function(1, [&](std::span<Value> raised, Value /*held*/) {
                   return give(raised[0]);
                 }));
    return raise(mutator, integer(8));
  });
  EXPECT_EQ(result, integer(8));
}

TEST_P(ExceptionTest, EveryThunkUnderEvaluationRaisesTheSameValueAgain) {
  const Root inner{mutator, raising(5)};
  const Root middle{mutator, by_hand(
                                 [&](Value held) {
                                   ++evaluations;
                                   return force(mutator, held);
                                 },
                                 successors(2, inner))};
  const Root outer{mutator, successors(2, delay(middle))};
  const Root exception{mutator, raised_by(outer)};
  EXPECT_EQ(exception.as<Cons>()->head, 5);
  for (int round = 0; round < 2; ++round, major()) {
    for (const Root<>* thunk : {&inner, &middle, &outer}) {
      const Value again = raised_by(*thunk);
      EXPECT_EQ(again, exception.get());
    }
  }
  EXPECT_EQ(evaluations, 3);
}

TEST_P(ExceptionTest, AThunkBelowTheHandlerGetsItsValue) {
  const Root thunk{mutator, stepping([&](Value /*held*/) {
                     push_head_of_exception();
                     return evaluate(mutator, raising(3));
                   })};
  EXPECT_EQ(force_integer(successors(1, thunk)), 4);
  EXPECT_EQ(force_integer(thunk), 3);
}

TEST_P(ExceptionTest, ARaisedThrownByHandWrittenCodeReachesAHandlerFrame) {
  const Value result = run(mutator, [&] {
    push_head_of_exception();
    return evaluate(mutator, by_hand([&](Value /*held*/) -> Value {
                      throw Raised{mutator, cons(6)};
                    }));
  });
  EXPECT_EQ(result, integer(6));
}

TEST_P(ExceptionTest, TheValueOfARaisedIsARoot) {
  try {
    force(mutator, raising(2));
    FAIL();
  } catch (const Raised& raised) {
    make_all_old();
    major();
    EXPECT_EQ(raised.value().as<Cons>()->head, 2);
    EXPECT_THAT(raised.what(), HasSubstr("Cons was raised"));
  }
}

TEST_P(ExceptionTest, AnyOtherCppExceptionPassesHandlersAndIsThrownAgain) {
  const Root inner{mutator, stepping([&](Value /*held*/) -> Step {
                     ++evaluations;
                     throw std::range_error{"the host's own"};
                   })};
  const Root outer{mutator, stepping(
                                [&](Value held) {
                                  const Root kept{mutator, held};
                                  push_head_of_exception();
                                  return evaluate(mutator, successors(1, kept));
                                },
                                inner)};
  for (int round = 0; round < 2; ++round, major()) {
    for (const Root<>* thunk : {&outer, &inner}) {
      const auto force_under_a_handler = [&] {
        run(mutator, [&] {
          push_head_of_exception();
          return evaluate(mutator, *thunk);
        });
      };
      EXPECT_THAT(force_under_a_handler, ThrowsMessage<std::range_error>("the host's own"));
    }
  }
  EXPECT_EQ(evaluations, 1);
}

TEST_P(ExceptionTest, ARaisedFromAnotherHeapIsNotTakenAsAValue) {
  Runtime other;
  const auto attempt = [&] {
    run(mutator, [&]() -> Step {
      push_head_of_exception();
      throw Raised{other.mutator, other.cons(1)};
    });
  };
  EXPECT_THROW(attempt(), Raised);
}

TEST(Exception, ARaisedMayOutliveItsHeap) {
  try {
    Runtime runtime;
    run(runtime.mutator, [&] { return raise(runtime.mutator, runtime.cons(1)); });
    FAIL();
  } catch (const Raised& raised) {
    EXPECT_EQ(raised.value(), Value{});
  }
}

TEST(Exception, ACppExceptionThatAThunkHeldIsDestroyed) {
  const auto witness = std::make_shared<int>();
  LazyRuntime runtime;
  const Value thunk =
      runtime.by_hand([&](Value /*held*/) -> Value { throw std::shared_ptr{witness}; });
  EXPECT_THROW(force(runtime.mutator, thunk), std::shared_ptr<int>);
  EXPECT_EQ(witness.use_count(), 2);
  collect(interruptible(runtime.mutator));
  EXPECT_EQ(witness.use_count(), 1);
}

TEST_P(ExceptionTest, AThunkThatRanShortOfTheHostsMemoryCanBeForcedAgain) {
  const Root thunk{mutator, by_hand([&](Value /*held*/) {
                     if (evaluations++ == 0) throw std::bad_alloc{};
                     return integer(7);
                   })};
  EXPECT_THROW(force(mutator, thunk), std::bad_alloc);
  EXPECT_EQ(force_integer(thunk), 7);
}

TEST(Exception, AThunkWithNoRoomToKeepWhatItRaisedStillRaisesThatAgain) {
  LazyRuntime runtime{"verify,max-heap=4M"};
  const Root inner{runtime.mutator, runtime.by_hand([&](Value /*held*/) -> Value {
                     throw Raised{runtime.mutator, integer(42)};
                   })};
  const Root outer{runtime.mutator, runtime.successors(1, inner)};
  {
    List list;
    fill_heap(runtime.mutator, list);
    fill_heap(runtime.mutator, list);
    const Root ballast{runtime.mutator, list};
    EXPECT_EQ(runtime.raised_by(outer), integer(42));
  }
  EXPECT_EQ(runtime.raised_by(inner), integer(42));
  EXPECT_EQ(runtime.raised_by(outer), integer(42));
}

}  // namespace
}  // namespace thunkery::test
