#include <algorithm>
#include <numeric>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

class EphemeronTest : public LazyTest {};
THUNKERY_PLAIN_AND_STRESSED(EphemeronTest);

TEST_P(EphemeronTest, AWeakPointerFollowsItsTargetAndIsEmptiedWhenThatDies) {
  Root target{mutator, cons(1)};
  const Root weak{mutator, make_weak(mutator, target)};
  for (int i = 0; i < 4; ++i) {
    i < 3 ? minor() : major();
    EXPECT_EQ(weak->key(), target.get());
    EXPECT_EQ(weak->value(), target.get());
  }
  target = List{};
  major();
  EXPECT_FALSE(weak->key());
  EXPECT_FALSE(weak->value());
}

TEST_P(EphemeronTest, ImmediatesAndStaticsNeverDie) {
  const Root immediate{mutator, make_ephemeron(mutator, integer(0), cons(1))};
  const Root constant{mutator, make_ephemeron(mutator, make_static<Cons>(1, List{}), cons(2))};
  major();
  EXPECT_EQ(sum(immediate->value().value_or(Value{}).as<Cons>()), 1);
  EXPECT_EQ(sum(constant->value().value_or(Value{}).as<Cons>()), 2);
}

TEST_P(EphemeronTest, TheValueLivesAsLongAsTheKeyAndDoesNotKeepIt) {
  for (const std::size_t key_length : {1U, 100'000U}) {
    Root<> key{mutator, make_array(mutator, key_length)};
    const Value value = make<Pair>(mutator, key, integer(5));
    const Root ephemeron{mutator, make_ephemeron(mutator, key, value)};
    const Root second{mutator, make_weak(mutator, key)};
    major();
    EXPECT_EQ(ephemeron->value().value_or(Value{}).as<Pair>()->first, key.get());
    key = Value{};
    major();
    EXPECT_FALSE(ephemeron->value());
    EXPECT_FALSE(second->key());
  }
}

TEST_P(EphemeronTest, AKeyThatIsReachedLateWakesAllThatWaitForIt) {
  const Root waiters{mutator, make_array(mutator, 3)};
  Root<> key{mutator, cons(0)};
  for (std::size_t i = 0; i < waiters->size(); ++i) {
    const Value value = cons(static_cast<Int>(i));
    const Value waiter = make_ephemeron(mutator, key, value);
    store(mutator, waiters, i, waiter);
  }
  // It is two ephemerons deep, so all the others are examined before it is reached.
  key = make_ephemeron(mutator, integer(0), key);
  key = make_ephemeron(mutator, integer(0), key);
  major();
  for (std::size_t i = 0; i < waiters->size(); ++i)
    EXPECT_EQ(sum(waiters->at(i).as<Ephemeron>()->value().value_or(Value{}).as<Cons>()), i);
}

TEST_P(EphemeronTest, AnUnreachableEphemeronKeepsNothing) {
  const Root key{mutator, cons(1)};
  const Root value{mutator, make_weak(mutator, cons(2))};
  make_ephemeron(mutator, key, value->key().value_or(Value{}));
  major();
  EXPECT_FALSE(value->key());
}

TEST_P(EphemeronTest, AThunkStandsForItsValue) {
  const Root list{mutator, cons(1)};
  Root thunk{mutator, delay(list)};
  const Root weak{mutator, make_weak(mutator, thunk)};
  major();
  EXPECT_EQ(weak->key(), thunk.get());
  force(mutator, thunk);
  thunk = Value{};
  major();
  EXPECT_EQ(weak->key(), list.get());

  const Root twice{mutator, make_weak(mutator, thunk = delay(list))};
  const Root again{mutator, make_weak(mutator, thunk)};
  thunk = Value{};
  major();
  EXPECT_FALSE(twice->key());
  EXPECT_FALSE(again->key());
}

TEST_P(EphemeronTest, AKeyMayBeReachedThroughTheStackThatIsAnotherValue) {
  Root<> key{mutator, cons(1)};
  const Root weak{mutator, make_weak(mutator, key)};
  const Value stack = make_stack(mutator, function(1, {}, key));
  const Root holder{mutator, make_ephemeron(mutator, integer(0), stack)};
  key = Value{};
  major();
  EXPECT_TRUE(weak->key());
}

TEST(Ephemeron, AMinorCollectionEmptiesItForAYoungKeyAndLeavesTheOldAlone) {
  Runtime runtime;
  const Root young{runtime.mutator, make_weak(runtime.mutator, runtime.cons(1))};
  const Root key{runtime.mutator, runtime.cons(2)};
  const Root old{runtime.mutator, make_weak(runtime.mutator, key)};
  runtime.minor();
  EXPECT_FALSE(young->key());
  runtime.minor();
  EXPECT_EQ(runtime.growth_of(&Statistics::ephemerons_examined, [&] { runtime.minor(); }), 0U);
}

enum class Order { forwards, backwards, shuffled };

class ChainTest : public testing::TestWithParam<Order> {};

TEST_P(ChainTest, AHundredThousandTakeLinearWorkAndAllGoWithTheFirstKey) {
  constexpr std::size_t length = 100'000;
  std::vector<std::size_t> places(length);
  std::iota(places.begin(), places.end(), 0);
  if (GetParam() == Order::backwards) std::reverse(places.begin(), places.end());
  if (GetParam() == Order::shuffled) std::shuffle(places.begin(), places.end(), std::minstd_rand{});

  Runtime runtime;
  Mutator& mutator = runtime.mutator;
  const Root table{mutator, make_array(mutator, length)};
  Root first{mutator, runtime.cons(0)};
  {
    Root key{mutator, first};
    for (const std::size_t place : places) {
      const Root next{mutator, runtime.cons(key->head + 1)};
      const Value link = make_ephemeron(mutator, key, next);
      store(mutator, table, place, link);
      key = next;
    }
  }
  const auto alive_after_collecting = [&] {
    EXPECT_LE(runtime.growth_of(&Statistics::ephemerons_examined, [&] { runtime.major(); }),
              2 * length);
    const auto links = table->elements();
    return std::count_if(links.begin(), links.end(),
                         [](Value link) { return link.as<Ephemeron>()->key().has_value(); });
  };
  EXPECT_EQ(alive_after_collecting(), length);
  EXPECT_EQ(table->at(places.back()).as<Ephemeron>()->value().value_or(Value{}).as<Cons>()->head,
            length);
  first = List{};
  EXPECT_EQ(alive_after_collecting(), 0);
}

INSTANTIATE_TEST_SUITE_P(All, ChainTest,
                         testing::Values(Order::forwards, Order::backwards, Order::shuffled));

}  // namespace
}  // namespace thunkery::test
