#include <stdexcept>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

class FinalizerTest : public LazyTest {
 protected:
  /// Gives a new list a finalizer, which holds the list too.
  List watched(Int head, const std::function<void(Value)>& more = {}) {
    const Root key{mutator, cons(head)};
    const auto code = [this, more](std::span<Value> dead, Value held) {
      EXPECT_EQ(dead[0], held);
      finalized.push_back(held.as<Cons>()->head);
      if (more) more(dead[0]);
      return give(Value{});
    };
    const Value finalizer = function(1, code, key);
    add_finalizer(mutator, key, finalizer);
    return key;
  }

  std::vector<Int> finalized;
};
THUNKERY_PLAIN_AND_STRESSED(FinalizerTest);

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

TEST_P(FinalizerTest, RunsOnceAtAPollAfterItsKeyHasDied) {
  Root key{mutator, watched(1)};
  make_all_old();
  collect(interruptible(mutator));
  EXPECT_THAT(finalized, IsEmpty());
  key = List{};
  major();
  make_all_old();
  major();
  EXPECT_THAT(finalized, IsEmpty());
  poll(mutator);
  EXPECT_THAT(finalized, ElementsAre(1));
  collect(interruptible(mutator));
  EXPECT_THAT(finalized, ElementsAre(1));
}

TEST_P(FinalizerTest, MayResurrectItsKeyAndWatchItAgain) {
  Handle<> saved{heap};
  const Root weak{mutator, make_weak(mutator, watched(1, [&](Value key) {
                                       saved = key;
                                       major();
                                     }))};
  collect(interruptible(mutator));
  major();
  EXPECT_EQ(saved.as<Cons>()->head, 1);
  EXPECT_FALSE(weak->key());

  const Value second = function(1, [&](std::span<Value> /*dead*/, Value held) {
    finalized.push_back(2);
    return give(held);
  });
  add_finalizer(mutator, saved, second);
  saved = Value{};
  collect(interruptible(mutator));
  EXPECT_THAT(finalized, ElementsAre(1, 2));
}

TEST_P(FinalizerTest, KeysThatPointToEachOtherAreAllFinalized) {
  {
    const Root first{mutator, watched(1)};
    const Root second{mutator, watched(2)};
    store(mutator, first, &Cons::tail, second);
    store(mutator, second, &Cons::tail, first);
  }
  collect(interruptible(mutator));
  EXPECT_THAT(finalized, UnorderedElementsAre(1, 2));
}

TEST_P(FinalizerTest, WhatALiveKeysFunctionHoldsIsAlive) {
  const Root key{mutator, cons(0)};
  const Value holding = function(1, {}, watched(1));
  add_finalizer(mutator, key, holding);
  collect(interruptible(mutator));
  EXPECT_THAT(finalized, IsEmpty());
}

TEST_P(FinalizerTest, TheyDoNotNestAndOneThatThrowsLosesNoOther) {
  bool is_running = false;
  for (Int i = 0; i < 3; ++i) {
    watched(i, [&](Value /*key*/) {
      EXPECT_FALSE(std::exchange(is_running, true));
      collect(interruptible(mutator));
      is_running = false;
      throw std::range_error{"from a finalizer"};
    });
  }
  major();
  for (int i = 0; i < 3; ++i) EXPECT_THROW(poll(mutator), std::range_error);
  poll(mutator);
  EXPECT_THAT(finalized, UnorderedElementsAre(0, 1, 2));
}

TEST_P(FinalizerTest, AResurrectedStackStillRuns) {
  const Root finalizer{
      mutator, function(1, [&](std::span<Value> dead, Value /*held*/) {
        finalized.push_back(resume(mutator, dead[0].as<Stack>(), integer(1)).as_integer());
        return give(Value{});
      })};
  const Root thunk{mutator,
                   successors(1, stepping([&](Value held) { return suspend(mutator, held); }))};
  {
    const Root owner{mutator,
                     stack([&](Value value) { return evaluate(mutator, successors(5, value)); })};
    resume(mutator, owner, thunk);
    add_finalizer(mutator, owner, finalizer);
  }
  collect(interruptible(mutator));
  EXPECT_THAT(finalized, ElementsAre(7));
}

Value counting_calls(LazyRuntime& runtime, int& count) {
  return runtime.function(1, [&](std::span<Value> /*dead*/, Value held) {
    ++count;
    return runtime.give(held);
  });
}

TEST(Finalizer, AMinorCollectionFindsYoungKeysAndPassesOverOldOnes) {
  LazyRuntime runtime{""};
  Mutator& mutator = runtime.mutator;
  int count = 0;
  const Root counting{mutator, counting_calls(runtime, count)};
  Root<List> kept{mutator};
  for (int i = 0; i < 10'000; ++i) {
    kept = runtime.cons(i, kept);
    add_finalizer(mutator, kept, counting);
  }
  runtime.make_all_old();
  const List young = runtime.cons(0);
  add_finalizer(mutator, young, counting);
  EXPECT_LE(runtime.growth_of(&Statistics::ephemerons_examined, [&] { runtime.minor(); }), 2U);
  runtime.cons(0);
  EXPECT_GT(mutator.registers().quiet_limit.load(), mutator.registers().hp);
  poll(mutator);
  EXPECT_EQ(count, 1);
}

TEST(Finalizer, IsNotLostWhenThereIsNoRoomToCallIt) {
  int refusals = 0;
  for (int spare = 1; spare < 5; ++spare) {
    LazyRuntime runtime{"max-heap=4M"};
    Mutator& mutator = runtime.mutator;
    int count = 0;
    const Root counting{mutator, counting_calls(runtime, count)};
    const List key = runtime.cons(0);
    add_finalizer(mutator, key, counting);
    runtime.major();
    std::deque<Root<>> roots;
    EXPECT_THROW(while (true) roots.emplace_back(mutator), HeapExhausted);
    for (int i = 0; i < spare; ++i) roots.pop_back();
    try {
      poll(mutator);
    } catch (const HeapExhausted&) {
      ++refusals;
    }
    while (!roots.empty()) roots.pop_back();
    poll(mutator);
    EXPECT_EQ(count, 1) << "with " << spare << " roots to spare";
  }
  EXPECT_GT(refusals, 0);
}

}  // namespace
}  // namespace thunkery::test
