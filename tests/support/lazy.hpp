// Thunks, functions and frames whose code is a lambda, so that a test reads top to bottom.
#pragma once

#include <deque>
#include <functional>
#include <span>

#include "tests/support/fixture.hpp"

namespace thunkery::test {

struct Pair : Constructor<0, 1> {
  Value first;
  Value second;
};

/// A lazy list of integers. An immediate ends it.
struct Stream : Constructor<0, 1> {
  Int head;
  Value tail;
};

/// The stream from `n` up.
struct From : Thunk {
  Int n;
  Step compute(Mutator& mutator) const;
  static Code entry;
};

/// One more than `inner`, by a frame.
struct Successor : Thunk {
  Value inner;
  Step compute(Mutator& mutator) const;
  static Code entry;
};

/// Returns what is returned to it.
struct Padding : Frame {
  static Code entry;
};

/// Returns `held` instead.
struct Holding : Frame {
  Value held;
  static Code entry;
};

inline Value integer(Int n) { return Value::integer(n); }

/// Each lambda is given the value that its closure or frame holds.
struct LazyRuntime : Runtime {
  using Runtime::Runtime;

  /// A thunk as generated code has them, and one that is written by hand.
  Value stepping(std::function<Step(Value held)> code, Value held = {});
  Value by_hand(std::function<Value(Value held)> code, Value held = {});
  Value function(std::size_t arity, std::function<Step(std::span<Value>, Value held)> code,
                 Value held = {});
  void push_then(std::function<Step(Value returned, Value held)> code, Value held = {});
  void push_catch(std::function<Step(Value raised, Value held)> code, Value held = {});

  /// A thunk for `value` that counts in `evaluations`.
  Value delay(Value value);
  /// `depth` nested thunks, each one more than the next.
  Value successors(Int depth, Value innermost);
  /// A stack that runs `code` on the value that it is first resumed with.
  Ref<Stack> stack(std::function<Step(Value)> code);

  Step give(Value value) { return return_value(mutator, value); }
  Int force_integer(Value value) { return force(mutator, value).as_integer(); }
  /// What forcing it raises; the immediate 0 if it does not.
  Value raised_by(Value thunk);

  int evaluations = 0;

 private:
  std::deque<std::function<Step(Value)>> stepping_code_;
  std::deque<std::function<Value(Value)>> hand_code_;
  std::deque<std::function<Step(std::span<Value>, Value)>> function_code_;
  std::deque<std::function<Step(Value, Value)>> frame_code_;
};

/// As HeapTest.
class LazyHeapTest : public ::testing::Test, public LazyRuntime {
 protected:
  explicit LazyHeapTest(std::string_view options = "verify") : LazyRuntime{options} {}
  void TearDown() override { EXPECT_EQ(violations(), ""); }
};

/// Runs each test with the heap verified, and again collecting at every allocation too.
class LazyTest : public LazyHeapTest, public ::testing::WithParamInterface<const char*> {
 protected:
  LazyTest() : LazyHeapTest{GetParam()} {}
};

#define THUNKERY_PLAIN_AND_STRESSED(Suite)                                        \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values("verify", "verify,stress"), \
                           [](const auto& run) { return run.index == 0 ? "plain" : "stressed"; })

}  // namespace thunkery::test
