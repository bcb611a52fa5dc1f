#include <stdexcept>

#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

class ThunkTest : public LazyTest {};
THUNKERY_PLAIN_AND_STRESSED(ThunkTest);

TEST_P(ThunkTest, IsEvaluatedOnceAndOnlyWhenForced) {
  const Root thunk{mutator, delay(cons(7))};
  EXPECT_FALSE(thunk.get().is_evaluated());
  EXPECT_EQ(peek(thunk), thunk.get());
  EXPECT_EQ(evaluations, 0);
  const Root first{mutator, force(mutator, thunk)};
  EXPECT_EQ(first.get().tag(), constructor_tag(0));
  EXPECT_EQ(first.as<Cons>()->head, 7);
  EXPECT_EQ(peek(thunk).bits(), first.get().bits());
  EXPECT_EQ(force(mutator, thunk), first.get());
  EXPECT_EQ(evaluations, 1);
}

TEST_P(ThunkTest, ForcingAValueGivesItItsTagAndIsNoSafePoint) {
  const List list = cons(1);
  const std::uint64_t before = statistics().collections();
  EXPECT_EQ(force(mutator, list).bits(), list.bits());
  EXPECT_EQ(force(mutator, Value::pointer(list.closure(), Tag::unknown)).bits(), list.bits());
  EXPECT_EQ(force_integer(integer(-3)), -3);
  EXPECT_EQ(statistics().collections(), before);
}

TEST_P(ThunkTest, ForceKeepsTheCallersVariables) {
  List kept = cons(5);
  const Root saved{mutator, kept};
  const Value thunk = by_hand([&](Value /*held*/) {
    major();
    return integer(1);
  });
  kept = saved;
  force(keeping(mutator, kept), thunk);
  EXPECT_EQ(kept.bits(), saved.get().bits());
}

TEST_P(ThunkTest, UpdatingAnOldOneGoesThroughTheBarrier) {
  const Root generated{mutator, stepping([&](Value /*held*/) { return give(cons(1)); })};
  const Root written{mutator, by_hand([&](Value /*held*/) { return cons(2); })};
  make_all_old();
  force(mutator, generated);
  force(mutator, written);
  minor();
  EXPECT_EQ(force(mutator, generated).as<Cons>()->head, 1);
  EXPECT_EQ(force(mutator, written).as<Cons>()->head, 2);
}

TEST_P(ThunkTest, AnUnevaluatedResultIsEvaluatedBeforeTheUpdate) {
  const Value returns_a_thunk = stepping([&](Value held) { return give(held); }, delay(integer(4)));
  EXPECT_EQ(force_integer(by_hand([](Value held) { return held; }, returns_a_thunk)), 4);
}

struct Scale : Thunk {
  double factor;
  Value boxed;
  Value compute(Mutator& mutator) const {
    return make<Double>(mutator, factor * force(mutator, boxed).as<Double>()->value);
  }
  static Code entry;
};
THUNKERY_THUNK(Scale)

TEST_P(ThunkTest, MayHaveUnboxedFields) {
  Value value = make<Double>(mutator, 1.0);
  for (int i = 0; i < 10; ++i) {
    make<Cell>(keeping(mutator, value), Value{});
    value = make<Scale>(mutator, 2.0, value);
    EXPECT_EQ(address_of(&detail::payload_of<Scale>(value.bits())) % 8, 0U);
  }
  EXPECT_EQ(force(mutator, value).as<Double>()->value, 1024.0);
}

TEST_P(ThunkTest, AfterItsFirstStepItKeepsNothingAlive) {
  const Root<Ref<Ephemeron>> captured{mutator, make_weak(mutator, cons(1))};
  const auto code = [&](Value /*held*/) {
    push_then([&](Value /*returned*/, Value /*held*/) {
      major();
      return give(integer(captured->key() ? 1 : 0));
    });
    return give(Value{});
  };
  const Root thunk{mutator, stepping(code, captured->key().value_or(Value{}))};
  EXPECT_EQ(force_integer(thunk), 0);
}

TEST_P(ThunkTest, OneThatNeedsItselfRaisesLoop) {
  for (const bool hand_written : {false, true}) {
    Root<> self{mutator};
    self = hand_written
               ? by_hand([&](Value /*held*/) { return force(mutator, self); })
               : stepping([&](Value /*held*/) { return evaluate(mutator, successors(3, self)); });
    EXPECT_THAT([&] { force(mutator, self); }, throws<LoopError>("loop"));
    EXPECT_THROW(force(mutator, self), LoopError);
  }
}

TEST_P(ThunkTest, ALoopInTailPositionIsCaughtByAHandlerFrame) {
  Root<> self{mutator};
  self = stepping([&](Value /*held*/) { return evaluate(mutator, delay(self)); });
  const Value caught = run(mutator, [&] {
    push_catch([&](Value raised, Value /*held*/) { return give(raised); });
    return evaluate(mutator, self);
  });
  EXPECT_EQ(caught.as<Failure>()->cause, Failure::Cause::loop);
}

TEST_P(ThunkTest, CannotBePinnedReadOrBuiltAsAConstructor) {
  const Value thunk = make<From>(mutator, 1);
  EXPECT_THAT([&] { Pin(heap, thunk); }, throws<std::invalid_argument>("the thunk From"));
  EXPECT_THROW(field(thunk, 0), std::out_of_range);
  EXPECT_THROW(make_closure(mutator, info_of<From>(), {}), std::invalid_argument);
}

TEST_P(ThunkTest, AStepWithNoCodeIsAnErrorThatLeavesItValid) {
  const Root thunk{mutator, stepping([](Value held) { return Step{nullptr, held}; })};
  EXPECT_THAT([&] { force(mutator, thunk); }, throws<std::logic_error>("no code"));
  EXPECT_THROW(force(mutator, thunk), std::logic_error);
}

TEST(Thunk, TenMillionNestedOnesAreForcedOnAnEightMebibyteNativeStack) {
  on_a_native_stack_of(8 * mib, [] {
    LazyRuntime runtime{""};
    EXPECT_EQ(runtime.force_integer(runtime.successors(10'000'000, integer(0))), 10'000'000);
  });
}

struct StepDown : Thunk {
  Int left;
  Step compute(Mutator& mutator) const {
    return evaluate(mutator, left == 0 ? integer(42) : make<StepDown>(mutator, left - 1));
  }
  static Code entry;
};
THUNKERY_THUNK(StepDown)

struct HandDown : Thunk {
  Int left;
  Value compute(Mutator& mutator) const {
    return left == 0 ? integer(42) : make<HandDown>(mutator, left - 1);
  }
  static Code entry;
};
THUNKERY_THUNK(HandDown)

TEST(Thunk, ALoopThroughThunksInTailPositionRunsInConstantSpace) {
  LazyRuntime runtime{"verify,max-heap=4M"};
  EXPECT_EQ(runtime.force_integer(make<StepDown>(runtime.mutator, 500'000)), 42);
  EXPECT_EQ(runtime.force_integer(make<HandDown>(runtime.mutator, 500'000)), 42);
}

struct NativeSuccessor : Thunk {
  Value inner;
  Value compute(Mutator& mutator) const { return integer(force(mutator, inner).as_integer() + 1); }
  static Code entry;
};
THUNKERY_THUNK(NativeSuccessor)

TEST(Thunk, ReentrantForceThatWouldOverflowRaisesAndCanBeDoneInParts) {
  on_a_native_stack_of(mib, [] {
    LazyRuntime runtime;
    constexpr std::size_t depth = 50'000;
    const Root chain{runtime.mutator, make_array(runtime.mutator, depth + 1)};
    for (std::size_t i = 1; i <= depth; ++i) {
      const Value next = make<NativeSuccessor>(runtime.mutator, chain->at(i - 1));
      store(runtime.mutator, chain, i, next);
    }
    EXPECT_THAT([&] { force(runtime.mutator, chain->at(depth)); },
                throws<StackOverflow>("native stack"));
    EXPECT_EQ(runtime.violations(), "");
    for (std::size_t i = 0; i <= depth; i += 100) {
      ASSERT_EQ(runtime.force_integer(chain->at(i)), static_cast<Int>(i));
    }
  });
}

}  // namespace
}  // namespace thunkery::test
