#include <numeric>
#include <stdexcept>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

/// `base`, then its three arguments, as decimal digits.
struct Digits : Function<3> {
  Int base;
  Value call(Mutator& /*mutator*/, Value a, Value b, Value c) const {
    return integer(((base * 10 + a.as_integer()) * 10 + b.as_integer()) * 10 + c.as_integer());
  }
  static Code entry;
};
THUNKERY_FUNCTION(Digits)

struct MakeDigits : Function<1> {
  static Value call(Mutator& mutator, Value base) {
    return make<Digits>(mutator, base.as_integer());
  }
  static Code entry;
};
THUNKERY_FUNCTION(MakeDigits)

/// The sum of the heads of twenty lists.
struct SumOfTwenty : Function<20> {
  static Value call(Mutator& mutator, std::span<Value> lists) {
    collect(mutator, Collection::minor);
    Int total = 0;
    for (const Value list : lists) total += list.as<Cons>()->head;
    return integer(total);
  }
  static Code entry;
};
THUNKERY_FUNCTION(SumOfTwenty)

struct Loop : Function<2> {
  static Step call(Mutator& mutator, Ref<Loop> self, Value left, Value list) {
    if (left == integer(0)) return return_value(mutator, list);
    const Root function{mutator, self};
    const List next = make<Cons>(mutator, list.as<Cons>()->head + 1, List{});
    return thunkery::call(mutator, function, integer(left.as_integer() - 1), next);
  }
  static Code entry;
};
THUNKERY_FUNCTION(Loop)

class FunctionTest : public LazyTest {
 protected:
  Value digits() { return make<Digits>(mutator, 9); }
};
THUNKERY_PLAIN_AND_STRESSED(FunctionTest);

TEST_P(FunctionTest, ItsTagIsItsArityWhereThatFits) {
  EXPECT_EQ(make<MakeDigits>(mutator).tag(), Tag{1});
  EXPECT_EQ(digits().tag(), std::min(Tag{3}, Tag::last));
  EXPECT_EQ(make<SumOfTwenty>(mutator).tag(), Tag::last);
  EXPECT_EQ(arity(make<SumOfTwenty>(mutator)), 20U);
  EXPECT_EQ(arity(cons(1)), 0U);
}

TEST_P(FunctionTest, ArgumentsMayComeInAnyGroups) {
  // Bit i ends a call after argument i.
  for (unsigned ends = 0b1000; ends <= 0b1111; ++ends) {
    Value function = make<MakeDigits>(mutator);
    std::vector<Value> group;
    for (unsigned i = 0; i < 4; ++i) {
      group.push_back(integer(static_cast<Int>(i) + 1));
      if ((ends >> i & 1U) == 0) continue;
      function = apply(mutator, function, group);
      group.clear();
      EXPECT_EQ(arity(function), 3 - i);
    }
    EXPECT_EQ(function.as_integer(), 1234) << ends;
  }
}

TEST_P(FunctionTest, APartialApplicationCanBeUsedAgain) {
  const Root partial{mutator, apply(mutator, digits(), integer(1))};
  EXPECT_EQ(apply(mutator, partial, integer(2), integer(3)).as_integer(), 9123);
  major();
  EXPECT_EQ(apply(mutator, partial, integer(4), integer(5)).as_integer(), 9145);
}

TEST_P(FunctionTest, ALargeArityIsReadFromTheTable) {
  for (const std::size_t first_call : {20U, 19U, 7U, 6U, 3U, 2U, 1U}) {
    std::array<Value, 20> lists;
    const ExternalRoots roots{heap, "lists", lists};
    for (std::size_t i = 0; i < lists.size(); ++i) lists[i] = cons(static_cast<Int>(i));
    Value result = apply(mutator, make<SumOfTwenty>(mutator), std::span{lists}.first(first_call));
    if (first_call < 20) result = apply(mutator, result, std::span{lists}.subspan(first_call));
    EXPECT_EQ(result.as_integer(), 190);
  }
}

TEST_P(FunctionTest, AnInterpretersFunctionCarriesItsArityUpToTheMost) {
  const auto last = [&](std::span<Value> arguments, Value /*held*/) {
    return give(arguments.back());
  };
  std::vector<Value> arguments(max_arguments);
  arguments.back() = integer(5);
  EXPECT_EQ(apply(mutator, function(max_arguments, last), arguments).as_integer(), 5);
  const Value partial =
      apply(mutator, function(max_arguments, last), std::span{arguments}.subspan(1));
  EXPECT_EQ(apply(mutator, partial, integer(6)).as_integer(), 6);
}

TEST_P(FunctionTest, TheFunctionMayBeAThunkOrAStatic) {
  EXPECT_EQ(apply(mutator, delay(digits()), integer(1), integer(2), integer(3)).as_integer(), 9123);
  static const Value constant = make_static<Digits>(7);
  EXPECT_EQ(apply(mutator, constant, integer(1), integer(2), integer(3)).as_integer(), 7123);
}

TEST_P(FunctionTest, OverApplicationWorksWhereverASegmentEnds) {
  const Ref<Stack> fresh = stack([&](Value /*start*/) {
    for (int depth = 0; depth < 60; ++depth) {
      push_then([&](Value value, Value /*held*/) { return give(value); });
      const Value result =
          apply(mutator, make<MakeDigits>(mutator), integer(1), integer(2), integer(3), integer(4));
      EXPECT_EQ(result.as_integer(), 1234);
    }
    return give(integer(1));
  });
  EXPECT_EQ(resume(mutator, fresh, Value{}), integer(1));
}

TEST_P(FunctionTest, MisuseIsNamed) {
  EXPECT_THAT([&] { apply(mutator, cons(1), Value{}); },
              throws<std::invalid_argument>("Cons is not a function"));
  EXPECT_THAT([&] { apply(mutator, cons(1), Value{}); },
              ThrowsMessage<std::invalid_argument>(testing::EndsWith("given 1 argument")));
  EXPECT_THAT([&] { apply(mutator, integer(1), Value{}); },
              throws<std::invalid_argument>("an immediate is not a function"));
  EXPECT_THAT([&] { apply(mutator, digits(), Value{}, Value{}, Value{}, Value{}); },
              throws<std::invalid_argument>("not a function"));
  EXPECT_THAT([&] { apply(mutator, function(0, {}), Value{}); },
              throws<std::invalid_argument>("arity of Lambda is 0"));
  std::vector<Value> too_many(max_arguments + 1);
  EXPECT_THAT([&] { apply(mutator, digits(), too_many); },
              throws<std::invalid_argument>("not 1025"));
  EXPECT_THAT([&] { apply(mutator, digits(), std::span<Value>{}); },
              throws<std::invalid_argument>("not 0"));
  const Value array = make_array(mutator, 3);
  EXPECT_THAT(
      [&] {
        apply(mutator, Value{}, std::span{array.closure()->fields(), 3});
      },
      throws<std::invalid_argument>("lies in a heap"));
}

TEST_P(FunctionTest, ApplyDoesNotKeepItsArgumentsAlive) {
  Root<Ref<Ephemeron>> argument{mutator};
  const Root check{mutator, function(1, [&](std::span<Value> arguments, Value /*held*/) {
                     argument = make_weak(mutator, std::exchange(arguments[0], {}));
                     major();
                     return give(integer(argument->key() ? 1 : 0));
                   })};
  const List list = cons(1);
  EXPECT_EQ(apply(mutator, check, list), integer(0));
}

TEST(Function, TailCallsRunInConstantSpaceEvenFromTheScopeOfARoot) {
  Runtime runtime{"max-heap=4M"};
  const Root loop{runtime.mutator, make<Loop>(runtime.mutator)};
  const List start = runtime.cons(0);
  EXPECT_EQ(apply(runtime.mutator, loop, integer(2'000'000), start).as<Cons>()->head, 2'000'000);
}

}  // namespace
}  // namespace thunkery::test
