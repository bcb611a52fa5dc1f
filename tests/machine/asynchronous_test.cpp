#include <stdexcept>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

struct Timeout {};

/// The list from `low` to `high`, with a thunk and a frame for each element. It counts them, and
/// asks for an interrupt at every `period`th.
struct Upto : Thunk {
  Int low;
  Int high;
  Int period;
  Int* started;
  Step compute(Mutator& mutator) const;
  static Code entry;
};

struct Prepend : Frame {
  Int head;
  static Code entry;
};

Step Upto::compute(Mutator& mutator) const {
  if (low > high) return return_value(mutator, List{});
  if (++*started % period == 0) mutator.interrupt();
  const Value rest = make<Upto>(interruptible(mutator), low + 1, high, period, started);
  return evaluate_for<Prepend>(mutator, rest, low);
}
THUNKERY_THUNK(Upto)

THUNKERY_ENTRY(Prepend, mutator, rest) {
  const auto [head] = pop<Prepend>(mutator);
  return return_value(mutator, make<Cons>(mutator, head, rest.as<Cons>()));
}

class InterruptionTest : public LazyTest {
 protected:
  InterruptionTest() {
    mutator.set_interrupt_handler([](Mutator& /*mutator*/) { throw Timeout{}; });
  }
  Int started = 0;
};
THUNKERY_PLAIN_AND_STRESSED(InterruptionTest);

TEST_P(InterruptionTest, NoWorkIsLostOrRepeated) {
  for (const Int period : {1, 7, 100}) {
    started = 0;
    const Root list{mutator, make<Upto>(mutator, 1, 300, period, &started)};
    for (Int i = 0; i < 300 / period; ++i) ASSERT_THROW(force(mutator, list), Timeout);
    EXPECT_EQ(sum(force(mutator, list).as<Cons>()), sum_to(300));
    EXPECT_EQ(started, 300);
  }
}

TEST_P(InterruptionTest, FrozenThunksCanBeResumedFromTheInsideOut) {
  const Root inner{mutator, stepping([&](Value /*held*/) {
                     mutator.interrupt();
                     poll(mutator);
                     return evaluate(mutator, delay(integer(0)));
                   })};
  const Root middle{mutator, successors(100, inner)};
  const Root outer{mutator, successors(100, middle)};
  EXPECT_THROW(force(mutator, outer), Timeout);
  EXPECT_EQ(evaluations, 0);
  make_all_old();
  EXPECT_EQ(force_integer(inner), 0);
  EXPECT_EQ(force_integer(middle), 100);
  major();
  EXPECT_EQ(force_integer(outer), 200);
  EXPECT_EQ(evaluations, 1);
}

TEST_P(InterruptionTest, AHandWrittenThunkStartsAgainAndThoseBelowItResume) {
  const Root thunk{mutator, successors(3, by_hand(
                                              [&](Value held) {
                                                if (++evaluations == 1) mutator.interrupt();
                                                poll(keeping(mutator, held));
                                                return integer(held.as<Cons>()->head);
                                              },
                                              cons(10)))};
  EXPECT_THROW(force(mutator, thunk), Timeout);
  major();
  EXPECT_EQ(force_integer(thunk), 13);
  EXPECT_EQ(evaluations, 2);
}

TEST_P(InterruptionTest, ItStaysAsynchronousThroughNativeCalls) {
  const Value list = make<Upto>(mutator, 1, 10, 6, &started);
  const auto sum_of = [&](Value held) {
    return integer(static_cast<Int>(sum(force(mutator, held).as<Cons>())));
  };
  const Root total{mutator, successors(1, by_hand(sum_of, list))};
  EXPECT_THROW(force(mutator, total), Timeout);
  EXPECT_EQ(force_integer(total), 56);
  EXPECT_EQ(started, 10);
}

TEST_P(InterruptionTest, ARaisedFromTheHandlerReachesAHandlerFrame) {
  mutator.set_interrupt_handler([](Mutator& self) { throw Raised{self, integer(9)}; });
  const Root list{mutator, make<Upto>(mutator, 1, 10, 6, &started)};
  const Value caught = run(mutator, [&] {
    push_catch([&](Value raised, Value /*held*/) { return give(raised); });
    return evaluate(mutator, list);
  });
  EXPECT_EQ(caught, integer(9));
  EXPECT_EQ(sum(force(mutator, list).as<Cons>()), 55);
}

TEST_P(InterruptionTest, AHandlerThatForcesAnInterruptedThunkSpoilsNothing) {
  const Root thunk{mutator, stepping([&](Value /*held*/) {
                     mutator.interrupt();
                     poll(mutator);
                     return give(integer(1));
                   })};
  const Root dependent{mutator, successors(1, thunk)};
  mutator.set_interrupt_handler([&](Mutator& self) {
    ++evaluations;
    EXPECT_THROW(force(self, dependent), DeadlockError);
  });
  EXPECT_EQ(force_integer(thunk), 1);
  EXPECT_EQ(evaluations, 1);
  EXPECT_EQ(force_integer(dependent), 2);
}

TEST_P(InterruptionTest, RaiseInStaysAsynchronousThroughNativeCalls) {
  const Root first{mutator, current_stack(mutator)};
  const Root thunk{
      mutator, by_hand([&](Value /*held*/) {
        if (++evaluations > 1) return integer(5);
        return resume(mutator, stack([&](Value value) { return raise_in(mutator, first, value); }),
                      integer(1));
      })};
  EXPECT_THROW(force(mutator, thunk), Raised);
  EXPECT_EQ(force_integer(thunk), 5);
}

TEST_P(InterruptionTest, AStepThatNeverEndsIsInterruptedAllTheSame) {
  const Root thunk{mutator, stepping([&](Value /*held*/) -> Step {
                     mutator.interrupt();
                     while (true) poll(mutator);
                   })};
  EXPECT_THROW(force(mutator, thunk), Timeout);
  EXPECT_THROW(force(mutator, thunk), Timeout);
  poll(mutator);
  EXPECT_NE(mutator.registers().limit.load(), 0U);
}

TEST_P(InterruptionTest, ItIsNotLostToARaiseInTheSameStep) {
  const Value thunk = stepping([&](Value /*held*/) -> Step {
    mutator.interrupt();
    poll(mutator);
    throw Raised{mutator, integer(1)};
  });
  EXPECT_THROW(force(mutator, thunk), Timeout);
}

TEST(Exhaustion, ThunksResumeWhereTheyStoppedOnceThereIsRoom) {
  constexpr Int length = cells_in(600 * kib);
  // Each stops at another point: while the stack grows, or while the list is built.
  for (std::size_t spare = 0; spare <= 2 * mib; spare += 300 * kib) {
    LazyRuntime runtime{"verify,max-heap=8M"};
    Int started = 0;
    const Root list{runtime.mutator, make<Upto>(runtime.mutator, 1, length, max_integer, &started)};
    Root ballast{runtime.mutator, fill_all_but(runtime.mutator, spare / 2)};
    for (int attempt = 0; attempt < 12; ++attempt) {
      ASSERT_THAT([&] { force(runtime.mutator, list); }, throws<HeapExhausted>("max-heap"));
    }
    ballast = List{};
    EXPECT_EQ(sum(force(runtime.mutator, list).as<Cons>()), sum_to(length));
    EXPECT_EQ(started, length);
    EXPECT_LE(runtime.statistics().peak_footprint_bytes, 8 * mib);
  }
}

TEST(Exhaustion, RetryingWithNoRoomLosesNothingEvenWhenEachStepKeepsWhatItBorrows) {
  LazyRuntime runtime{"verify,max-heap=8M"};
  Mutator& mutator = runtime.mutator;
  std::function<Step(Value, Value)> grow = [&](Value list, Value left) {
    if (left == integer(0)) return runtime.give(list);
    const Root longer{mutator, make_array(mutator, 12 * kib / word_size, list)};
    runtime.push_then(grow, integer(left.as_integer() - 1));
    return runtime.give(longer);
  };
  const Root thunk{mutator,
                   runtime.stepping([&](Value /*held*/) { return grow({}, integer(150)); })};
  const Root other{mutator,
                   runtime.stepping([&](Value /*held*/) { return grow({}, integer(20)); })};
  Root ballast{mutator, fill_all_but(mutator, 100 * kib)};
  for (int attempt = 0; attempt < 40; ++attempt) ASSERT_THROW(force(mutator, thunk), HeapExhausted);
  EXPECT_THROW(force(mutator, other), HeapExhausted);
  ballast = List{};
  EXPECT_TRUE(force(mutator, thunk).is<Array>());
  EXPECT_TRUE(force(mutator, other).is<Array>());
}

TEST(Exhaustion, AHandWrittenThunkStartsAgain) {
  LazyRuntime runtime{"verify,max-heap=8M"};
  const auto big = [&](Value /*held*/) { return make_raw_array<char>(runtime.mutator, 2 * mib); };
  const Root thunk{runtime.mutator, runtime.delay(runtime.by_hand(big))};
  Root ballast{runtime.mutator, fill_all_but(runtime.mutator, mib)};
  EXPECT_THROW(force(runtime.mutator, thunk), HeapExhausted);
  ballast = List{};
  EXPECT_EQ(force(runtime.mutator, thunk).as<Bytes>()->size(), 2 * mib);
}

TEST(Exhaustion, AHandlerFrameCatchesItAndHasRoomToGoOn) {
  LazyRuntime runtime{"verify,max-heap=8M"};
  Int started = 0;
  const Value result = run(runtime.mutator, [&] {
    runtime.push_catch([&](Value raised, Value /*held*/) {
      EXPECT_EQ(raised, failure(Failure::Cause::heap_exhausted));
      return runtime.give(range(runtime.mutator, 1, 100'000));
    });
    return evaluate(runtime.mutator,
                    make<Upto>(runtime.mutator, 1, max_integer, max_integer, &started));
  });
  EXPECT_EQ(sum(result.as<Cons>()), sum_to(100'000));
}

TEST(Freezing, OnlyTheFramesThatALiveThunkNeedsAreKept) {
  for (const Collection collection : {Collection::minor, Collection::major}) {
    LazyRuntime runtime{"verify,nursery=64M"};
    runtime.mutator.set_interrupt_handler([](Mutator& /*mutator*/) { throw Timeout{}; });
    const Root inner{runtime.mutator, runtime.successors(5, runtime.stepping([&](Value held) {
                       runtime.mutator.interrupt();
                       poll(runtime.mutator);
                       return evaluate(runtime.mutator, runtime.delay(held));
                     }))};
    EXPECT_THROW(force(runtime.mutator, runtime.successors(100'000, inner)), Timeout);
    EXPECT_LT(runtime.growth_of(&Statistics::frames_scanned,
                                [&] { collect(runtime.mutator, collection); }),
              20U);
    runtime.major();
    EXPECT_LT(runtime.live_bytes(), 100 * kib);
    EXPECT_EQ(runtime.force_integer(inner), 5);
  }
}

/// Asks for an interrupt, and comes back for more while it is told to. It allocates nothing.
struct Spinning : Frame {
  const bool* goes_on;
  static Code entry;
};
THUNKERY_ENTRY(Spinning, mutator, value) {
  const auto [goes_on] = pop<Spinning>(mutator);
  if (*goes_on) {
    mutator.interrupt();
    poll(mutator);
    push<Spinning>(mutator, goes_on);
  }
  return return_value(mutator, value);
}

TEST(Asynchronous, FramesThatAreFrozenOverAndOverBringOnCollections) {
  LazyRuntime runtime;
  runtime.mutator.set_interrupt_handler([](Mutator& own) { throw Raised{own, integer(7)}; });
  bool goes_on = true;
  const Value spinner = runtime.stepping([&](Value /*held*/) {
    push<Spinning>(runtime.mutator, &goes_on);
    return runtime.give(integer(0));
  });
  const Root thunk{runtime.mutator, runtime.successors(300, spinner)};
  for (int i = 0; i < 2000; ++i) ASSERT_EQ(runtime.raised_by(thunk), integer(7));
  EXPECT_LT(runtime.statistics().peak_footprint_bytes, 16 * mib);
  goes_on = false;
  EXPECT_EQ(runtime.force_integer(thunk), 300);
}

TEST(Asynchronous, NewMutatorsLeaveAStepItsPartOfTheReserve) {
  LazyRuntime runtime{"verify,max-heap=4M"};
  const Root thunk{runtime.mutator, runtime.stepping([&](Value /*held*/) {
                     return runtime.give(range(runtime.mutator, 1, 2000));
                   })};
  {
    List list;
    fill_heap(runtime.mutator, list);
    const Root ballast{runtime.mutator, list};
    const auto force_among_all_that_fit = [&](const auto& again) -> void {
      try {
        Mutator another{runtime.heap};
        const ForeignCall outside{another};
        again(again);
      } catch (const HeapExhausted&) {
        const Callback inside{runtime.mutator};
        EXPECT_THROW(force(runtime.mutator, thunk), HeapExhausted);
      }
    };
    const ForeignCall outside{runtime.mutator};
    force_among_all_that_fit(force_among_all_that_fit);
  }
  EXPECT_EQ(sum(force(runtime.mutator, thunk).as<Cons>()), sum_to(2000));
}

}  // namespace
}  // namespace thunkery::test
