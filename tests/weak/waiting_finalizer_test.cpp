// Finalizers that need a thunk which the code that they interrupt is evaluating.
#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

class WaitingFinalizerTest : public LazyTest {
 protected:
  static constexpr int count = 10;

  /// Lets the finalizers run in the middle of a lazy global's evaluation.
  void collect_and_poll() {
    ++evaluations;
    for (int i = 0; i < 3; ++i) major(), poll(mutator);
  }
  void add_finalizers(const std::function<Step()>& code) {
    const Root finalizer{
        mutator, function(1, [=](std::span<Value> /*key*/, Value /*held*/) { return code(); })};
    const Root keys{mutator, make_array(mutator, count)};
    for (std::size_t i = 0; i < count; ++i) {
      const Value key = cons(1);
      store(mutator, keys, i, key);
      add_finalizer(mutator, key, finalizer);
    }
  }
  /// As generated code would be.
  Step use_the_global() {
    ++started;
    push_then([&](Value value, Value /*held*/) {
      total += value.as_integer();
      return give(value);
    });
    return evaluate(mutator, global);
  }
  void expect_all_to_finish() {
    EXPECT_EQ(force_integer(global), 42);
    EXPECT_TRUE(is_poll_due(mutator));
    poll(mutator);
    EXPECT_EQ(total, 42 * count);
  }

  Handle<> global{heap};
  int started = 0;
  Int total = 0;
};
THUNKERY_PLAIN_AND_STRESSED(WaitingFinalizerTest);

TEST_P(WaitingFinalizerTest, AllFinishOnceTheThunkHasItsValueAndNoneStartsTwice) {
  global = stepping([&](Value /*held*/) { return collect_and_poll(), give(integer(42)); });
  add_finalizers([&] { return use_the_global(); });
  expect_all_to_finish();
  EXPECT_EQ(started, count);
  EXPECT_EQ(evaluations, 1);
}

TEST_P(WaitingFinalizerTest, TheSameHoldsForHandWrittenCode) {
  global = by_hand([&](Value /*held*/) { return collect_and_poll(), integer(42); });
  add_finalizers([&] {
    try {
      total += force_integer(global);
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
    return give(Value{});
  });
  expect_all_to_finish();
  EXPECT_EQ(evaluations, 1);
}

TEST(WaitingFinalizer, ThoseOnAStackThatTheThunkResumedWaitWithNoCollectionEach) {
  LazyRuntime runtime{""};
  Mutator& mutator = runtime.mutator;
  const auto collect_and_poll = [&](Value /*resumed_with*/) {
    runtime.major();
    poll(mutator);
    return runtime.give(integer(42));
  };
  const Root global{mutator, runtime.by_hand([&](Value /*held*/) {
                      return resume(mutator, runtime.stack(collect_and_poll), Value{});
                    })};
  Int total = 0;
  const Root finalizer{mutator, runtime.function(1, [&](std::span<Value> /*key*/, Value /*held*/) {
                         total += runtime.force_integer(global);
                         return runtime.give(Value{});
                       })};
  for (int i = 0; i < 100; ++i) {
    const Value key = runtime.cons(1);
    add_finalizer(mutator, key, finalizer);
  }
  EXPECT_EQ(runtime.force_integer(global), 42);
  poll(mutator);
  EXPECT_EQ(total, 4200);
  EXPECT_LT(runtime.heap.statistics().major_collections, 5);
}

TEST_P(WaitingFinalizerTest, TheirHandlerFramesSeeNothing) {
  global = by_hand([&](Value /*held*/) { return collect_and_poll(), integer(42); });
  add_finalizers([&] {
    push_catch([&](Value raised, Value /*held*/) { return give(raised); });
    return use_the_global();
  });
  expect_all_to_finish();
}

TEST_P(WaitingFinalizerTest, ThoseThatNeedNoSuchThunkRunMeanwhile) {
  int others = 0;
  global = by_hand([&](Value /*held*/) {
    collect_and_poll();
    EXPECT_EQ(others, count);
    return integer(42);
  });
  add_finalizers([&] { return use_the_global(); });
  add_finalizers([&] { return give(integer(++others)); });
  expect_all_to_finish();
}

TEST_P(WaitingFinalizerTest, TheyFinishTheThunkThemselvesIfItsEvaluationIsInterrupted) {
  mutator.set_interrupt_handler([](Mutator& self) { throw Raised{self, integer(1)}; });
  global = stepping([&](Value /*held*/) {
    collect_and_poll();
    mutator.interrupt();
    poll(mutator);
    return evaluate(mutator, successors(1, integer(41)));
  });
  add_finalizers([&] { return use_the_global(); });
  EXPECT_EQ(raised_by(global), integer(1));
  poll(mutator);
  EXPECT_EQ(total, 42 * count);
  EXPECT_EQ(evaluations, 1);
}

}  // namespace
}  // namespace thunkery::test
