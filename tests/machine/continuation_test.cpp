#include <stdexcept>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

/// Suspends with a list of `next`, and goes on counting by what it is resumed with.
struct Count : Frame {
  double next;
  List kept;
  static Code entry;
};

THUNKERY_ENTRY(Count, mutator, step) {
  const auto [next, kept] = pop<Count>(mutator);
  if (step == integer(0)) return return_value(mutator, kept);
  const List more = make<Cons>(mutator, static_cast<Int>(next), kept);
  const Root yielded{mutator, more};
  push<Count>(mutator, next + static_cast<double>(step.as_integer()), more);
  return suspend(mutator, yielded);
}

struct StartCounting : Function<1> {
  static Step call(Mutator& mutator, Value step) {
    push<Count>(mutator, 1.0, List{});
    return return_value(mutator, step);
  }
  static Code entry;
};
THUNKERY_FUNCTION(StartCounting)

Ref<Stack> counter(Mutator& mutator) {
  static const Value start = make_static<StartCounting>();
  return make_stack(mutator, start);
}

class ContinuationTest : public LazyTest {
 protected:
  /// A thunk that suspends, and is then ten more than the value that it is resumed with.
  Value pausing(bool awaits_a_value = false) {
    return successors(10, stepping([this, awaits_a_value](Value /*held*/) {
                        ++evaluations;
                        return awaits_a_value ? suspend(mutator, Value{}) : yield(mutator, Value{});
                      }));
  }
  /// A stack that has been run until `thunk` suspended it.
  Ref<Stack> paused_in(Value thunk) {
    const Root kept{mutator, thunk};
    const Root owner{mutator,
                     stack([&](Value value) { return evaluate(mutator, successors(100, value)); })};
    resume(mutator, owner, kept);
    return owner;
  }
};
THUNKERY_PLAIN_AND_STRESSED(ContinuationTest);

TEST_P(ContinuationTest, AGeneratorKeepsItsFramesBetweenResumptions) {
  const Root generator{mutator, counter(mutator)};
  for (Int i = 0; i < 20; ++i) {
    EXPECT_EQ(status(generator), StackStatus::suspended);
    EXPECT_EQ(resume(mutator, generator, integer(2)).as<Cons>()->head, 1 + 2 * i);
    i % 7 == 6 ? major() : minor();
  }
  EXPECT_EQ(sum(resume(mutator, generator, integer(0)).as<Cons>()), 400);
  EXPECT_EQ(status(generator), StackStatus::finished);
  EXPECT_THAT([&] { resume(mutator, generator, Value{}); }, throws<std::logic_error>("finished"));
}

TEST_P(ContinuationTest, StacksSwitchToEachOtherDirectly) {
  const Root first{mutator, current_stack(mutator)};
  EXPECT_EQ(status(first), StackStatus::running);
  const Root last{
      mutator, stack([&](Value n) { return switch_to(mutator, first, cons(n.as_integer() + 1)); })};
  const Root middle{mutator, stack([&](Value n) {
                      EXPECT_EQ(status(first), StackStatus::suspended);
                      return switch_to(mutator, last, integer(n.as_integer() + 1));
                    })};
  EXPECT_EQ(resume(mutator, middle, integer(1)).as<Cons>()->head, 3);
  EXPECT_EQ(status(middle), StackStatus::suspended);
  const Value again = current_stack(mutator);
  EXPECT_EQ(again, first.get());
}

TEST_P(ContinuationTest, ARootOfAWaitingStackCanBeWritten) {
  Root<List> result{mutator};
  resume(mutator, stack([&](Value value) {
           make_all_old();
           result = cons(4);
           make_all_old();
           return give(value);
         }),
         Value{});
  EXPECT_EQ(result->head, 4);
}

TEST_P(ContinuationTest, AnUncaughtExceptionFinishesItAndGoesOnInTheResumer) {
  const Root failing{mutator, stack([&](Value value) { return raise(mutator, value); })};
  EXPECT_THROW(resume(mutator, failing, integer(1)), Raised);
  EXPECT_EQ(status(failing), StackStatus::finished);
  const Root throwing{mutator,
                      stack([](Value /*value*/) -> Step { throw std::range_error{"own"}; })};
  EXPECT_THROW(resume(mutator, throwing, Value{}), std::range_error);
  EXPECT_EQ(status(throwing), StackStatus::finished);
}

TEST_P(ContinuationTest, ANativeCallCannotBeCaptured) {
  EXPECT_THAT([&] { force(mutator, pausing()); }, throws<std::logic_error>("cannot be suspended"));
  const Root first{mutator, current_stack(mutator)};
  const Root nested{mutator, stack([&](Value value) {
                      return give(run(mutator, [&] { return switch_to(mutator, first, value); }));
                    })};
  EXPECT_THAT([&] { resume(mutator, nested, Value{}); },
              throws<std::logic_error>("has to return first"));
  EXPECT_THAT([&] { resume(mutator, first, Value{}); }, throws<std::logic_error>("it is running"));
  EXPECT_THAT([&] { drop(mutator, first); }, throws<std::logic_error>("it is running"));
  EXPECT_THROW(resume(mutator, Ref<Stack>{}, Value{}), std::invalid_argument);
}

TEST_P(ContinuationTest, AStackMayResumeAnotherFromHandWrittenCode) {
  const Root outer{mutator, stack([&](Value step) {
                     return suspend(mutator, resume(mutator, counter(mutator), step));
                   })};
  EXPECT_EQ(resume(mutator, outer, integer(1)).as<Cons>()->head, 1);
}

TEST_P(ContinuationTest, ForcingTheThunkOfASuspendedStackIsADeadlockThatCanBeRetried) {
  const Root thunk{mutator, pausing(/*awaits_a_value=*/true)};
  const Root owner{mutator, paused_in(thunk)};
  const Root waiter{mutator, successors(1, thunk)};
  EXPECT_THAT([&] { force(mutator, waiter); }, throws<DeadlockError>("wait handler"));
  EXPECT_EQ(resume(mutator, owner, integer(5)), integer(115));
  EXPECT_EQ(force_integer(waiter), 16);
}

TEST_P(ContinuationTest, TheWaitHandlerLetsTheOwnerFinish) {
  const Root thunk{mutator, pausing(/*awaits_a_value=*/true)};
  const Root owner{mutator, paused_in(thunk)};
  mutator.set_wait_handler([&](Mutator& self, Ref<Stack> blocking) {
    EXPECT_EQ(blocking, owner.get());
    return switch_to(self, blocking, integer(5));
  });
  EXPECT_EQ(force_integer(thunk), 15);
  EXPECT_EQ(status(owner), StackStatus::finished);
  EXPECT_EQ(evaluations, 1);
}

TEST_P(ContinuationTest, TheThunkOfADroppedStackGoesOn) {
  const Root thunk{mutator, pausing()};
  const Root owner{mutator, paused_in(thunk)};
  drop(mutator, owner);
  EXPECT_EQ(status(owner), StackStatus::finished);
  EXPECT_EQ(force_integer(thunk), 10);
  EXPECT_EQ(evaluations, 1);
}

TEST_P(ContinuationTest, TheThunkOfAnUnreachableStackGoesOnWhateverItsAge) {
  for (const bool is_old : {false, true}) {
    const Root thunk{mutator, pausing()};
    if (is_old) make_all_old();
    paused_in(thunk);
    minor();
    EXPECT_EQ(force_integer(thunk), 10);
  }
}

TEST_P(ContinuationTest, AnAbandonedFrameThatIsShortenedToAYoungValueIsScannedAgain) {
  const Root inner{mutator, stepping([&](Value /*held*/) { return give(cons(3)); })};
  const auto pause_holding = [&](Value held) {
    push_then([&](Value /*resumed*/, Value kept) { return give(kept); }, held);
    return yield(mutator, Value{});
  };
  const Root outer{mutator, stepping(pause_holding, inner)};
  Root owner{mutator, paused_in(outer)};
  make_all_old();
  force(mutator, inner);
  owner = Ref<Stack>{};
  major();
  make_all_old();
  EXPECT_EQ(force(mutator, outer), inner.get());
}

TEST(Continuation, WaitingForAnUnreachableStackEnds) {
  LazyRuntime runtime;
  const Root thunk{runtime.mutator,
                   runtime.stepping([&](Value held) { return yield(runtime.mutator, held); })};
  const Ref<Stack> owner =
      runtime.stack([&](Value value) { return evaluate(runtime.mutator, value); });
  resume(runtime.mutator, owner, thunk);
  runtime.mutator.set_wait_handler(
      [&](Mutator& /*mutator*/, Ref<Stack> /*owner*/) { return runtime.give({}); });
  EXPECT_EQ(runtime.force_integer(runtime.successors(1, thunk)), 1);
}

TEST_P(ContinuationTest, AnExceptionRaisedInAnotherStackFreezesItsThunks) {
  const Root thunk{mutator, pausing()};
  const Root target{mutator, stack([&](Value value) {
                      const Root kept{mutator, value};
                      push_catch([&](Value raised, Value /*held*/) { return give(raised); });
                      return evaluate(mutator, kept);
                    })};
  resume(mutator, target, thunk);
  EXPECT_EQ(run(mutator, [&] { return raise_in(mutator, target, integer(3)); }), integer(3));
  EXPECT_EQ(force_integer(thunk), 10);
}

TEST_P(ContinuationTest, AnUnreachableOneIsCollectedWithAllThatItHolds) {
  Root generator{mutator, counter(mutator)};
  const Root held{mutator, make_weak(mutator, resume(mutator, generator, integer(1)))};
  major();
  EXPECT_TRUE(held->key());
  generator = Ref<Stack>{};
  major();
  EXPECT_FALSE(held->key());
}

TEST(Continuation, AHundredThousandFitInAHundredMebibytesAndCostMinorCollectionsNothing) {
  LazyRuntime runtime{"max-heap=100M"};
  Mutator& mutator = runtime.mutator;
  const Root stacks{mutator, make_array(mutator, 100'000)};
  for (std::size_t i = 0; i < stacks->size(); ++i) {
    const Value generator = counter(mutator);
    store(mutator, stacks, i, generator);
    resume(mutator, generator.as<Stack>(), integer(1));
  }
  runtime.make_all_old();
  const auto scanned = [&] {
    return runtime.growth_of(&Statistics::frames_scanned, [&] { runtime.minor(); });
  };
  const std::uint64_t own_frames = scanned();
  EXPECT_LE(own_frames, 2U);

  resume(mutator, stacks->at(77).as<Stack>(), integer(1));
  EXPECT_EQ(scanned(), own_frames + 2);
  EXPECT_EQ(scanned(), own_frames + 2);
  EXPECT_EQ(scanned(), own_frames);
  EXPECT_EQ(sum(resume(mutator, stacks->at(77).as<Stack>(), integer(0)).as<Cons>()), 3);
  EXPECT_EQ(runtime.violations(), "");

  fill(mutator, stacks, 0, stacks->size(), Value{});
  runtime.major();
  EXPECT_LT(runtime.live_bytes(), mib);
}

TEST(Continuation, ShortLivedOnesAreFreedByMinorCollections) {
  Runtime runtime{""};
  for (int i = 0; i < 300'000; ++i) resume(runtime.mutator, counter(runtime.mutator), integer(1));
  EXPECT_EQ(runtime.statistics().major_collections, 0U);
  EXPECT_LT(runtime.statistics().peak_footprint_bytes, 8 * mib);
}

TEST(Continuation, AChainOfAbandonedOnesIsTracedInLinearTime) {
  LazyRuntime runtime{"nursery=64M"};
  Mutator& mutator = runtime.mutator;
  constexpr Int length = 5000;
  Root<> head{mutator, integer(0)};
  const Root start{mutator, runtime.function(1, [&](std::span<Value> thunk, Value /*held*/) {
                     return evaluate(mutator, thunk[0]);
                   })};
  for (Int i = 0; i < length; ++i) {
    head = runtime.stepping(
        [&](Value earlier) {
          runtime.push_then(
              [&](Value /*resumed*/, Value held) {
                return evaluate(mutator, runtime.successors(1, held));
              },
              earlier);
          return yield(mutator, Value{});
        },
        head);
    const Ref<Stack> owner = make_stack(mutator, start);
    resume(mutator, owner, head);
  }
  EXPECT_LE(runtime.growth_of(&Statistics::frames_scanned, [&] { runtime.major(); }), 4U * length);
  EXPECT_EQ(runtime.violations(), "");
  EXPECT_EQ(runtime.force_integer(head), length);
}

}  // namespace
}  // namespace thunkery::test
