#include <algorithm>
#include <stdexcept>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

class LazinessTest : public LazyTest {
 protected:
  Value pair(Value first, Value second) { return make<Pair>(mutator, first, second); }
};
THUNKERY_PLAIN_AND_STRESSED(LazinessTest);

TEST_P(LazinessTest, AnIndirectionVanishesFromRootsAndFields) {
  for (const Placement placement : {Placement::movable, Placement::pinned}) {
    const Root to_list{mutator, delay(delay(cons(1)))};
    const Root to_integer{mutator, delay(integer(2))};
    const Root array{mutator, make_array(mutator, 2, to_list, placement)};
    store(mutator, array, 1, to_integer);
    force(mutator, to_list);
    force(mutator, to_integer);
    major();
    EXPECT_EQ(to_list.get().tag(), constructor_tag(0));
    EXPECT_EQ(array->at(0).bits(), to_list.get().bits());
    EXPECT_EQ(array->at(1), integer(2));
    EXPECT_EQ(to_integer.get(), integer(2));
  }
}

TEST_P(LazinessTest, AnOldSlotThatIsShortenedToAYoungValueIsRemembered) {
  const Root thunk{mutator, stepping([&](Value /*held*/) { return give(cons(3)); })};
  const Root cell{mutator, make<Cell>(mutator, thunk)};
  const Handle handle{heap, thunk.get()};
  make_all_old();
  force(mutator, thunk);
  major();
  minor();
  EXPECT_EQ(cell->value.as<Cons>()->head, 3);
  EXPECT_EQ(handle.get().as<Cons>()->head, 3);
}

TEST_P(LazinessTest, ASelectorIsAnOrdinaryThunkUntilItsSelecteeIsEvaluated) {
  const Root selector{mutator, make_selector(mutator, delay(pair(Value{}, delay(integer(4)))), 1)};
  major();
  EXPECT_FALSE(selector.get().is_evaluated());
  EXPECT_EQ(evaluations, 0);
  EXPECT_EQ(force_integer(selector), 4);
}

TEST_P(LazinessTest, ACollectionSelectsWhicheverIsReachedFirst) {
  for (const bool selectee_first : {false, true}) {
    std::array<Value, 2> roots;
    const ExternalRoots registered{heap, "roots", roots};
    Value& selectee = roots[selectee_first ? 0 : 1];
    Value& selector = roots[selectee_first ? 1 : 0];
    selectee = delay(pair(integer(1), cons(2)));
    selector = make<Cell>(mutator, make_selector(mutator, selectee, 1));
    force(mutator, selectee);
    major();
    EXPECT_EQ(selector.as<Cell>()->value.bits(), selectee.as<Pair>()->second.bits());
  }
}

TEST_P(LazinessTest, TheOtherFieldsAreDroppedAndTheFieldIsNotForced) {
  const Root other{mutator, make_weak(mutator, cons(1))};
  Root<> selector{mutator, other->key().value_or(Value{})};
  const Value lazy_field = delay(integer(5));
  selector = make_selector(mutator, pair(selector, lazy_field), 1);
  major();
  EXPECT_FALSE(other->key());
  EXPECT_EQ(evaluations, 0);
  EXPECT_EQ(force_integer(selector), 5);
}

TEST_P(LazinessTest, ABadSelectorIsLeftToFailWhenForced) {
  const Root raw_field{mutator, make_selector(mutator, cons(1), 0)};
  const Root immediate{mutator, make_selector(mutator, integer(1), 0)};
  major();
  EXPECT_THAT([&] { force(mutator, raw_field); }, throws<std::out_of_range>("Cons has no field 0"));
  EXPECT_THROW(force(mutator, immediate), std::out_of_range);
  EXPECT_THROW(make_selector(mutator, Value{}, 70'000), std::out_of_range);
}

TEST_P(LazinessTest, CyclesOfSelectorsEndAndThenLoopWhenForced) {
  for (const std::size_t length : {1U, 2U, 50U}) {
    for (const bool through_selectee : {false, true}) {
      // The knot is tied by a thunk, so that no collection can select before the cycle is closed.
      const Root knot{mutator, make<Pair>(mutator, Value{}, Value{})};
      const Root tied{mutator, delay(knot)};
      Value selector = make_selector(mutator, tied, 0);
      for (std::size_t i = 1; i < length; ++i) {
        selector = make_selector(mutator, through_selectee ? selector : pair(selector, {}), 0);
      }
      const Root last{mutator, selector};
      store(mutator, knot, &Pair::first, last);
      force(mutator, tied);
      major();
      major();
      EXPECT_THROW(force(mutator, last), LoopError);
    }
  }
}

TEST(Indirections, ASlotThatIsListedTwiceMayBecomeAnIntegerThatLooksLikeAnAddress) {
  LazyRuntime runtime{"workers=1"};
  Mutator& mutator = runtime.mutator;
  std::vector<Value> expected(100'000);
  const Root cells{mutator, make_array(mutator, expected.size())};
  const auto renew = [&](std::size_t i) {
    const Value cell = make<Cell>(mutator, expected[i] = Value{});
    store(mutator, cells, i, cell);
  };
  for (std::size_t i = 0; i < expected.size(); ++i) renew(i);
  std::minstd_rand random;
  for (int step = 0; step < 3'000'000; ++step) {
    const std::size_t i = random() % expected.size();
    ASSERT_EQ(peek(cells->at(i).as<Cell>()->value), expected[i]);
    runtime.allocate_garbage(12 * cons_bytes);
    if (random() % 2 == 0) {
      renew(i);
      continue;
    }
    expected[i] = Value::from_bits(runtime.cons(0).bits() | immediate_mask);
    const Root thunk{mutator, runtime.delay(expected[i])};
    force(mutator, thunk);
    store(mutator, cells->at(i).as<Cell>(), &Cell::value, thunk);
  }
}

constexpr Int million = 1'000'000;

TEST(Selectors, AMillionNestedInSelecteesAreEvaluatedByOneCollection) {
  LazyRuntime runtime{"nursery=128M"};
  Value nest = integer(7);
  for (Int i = 0; i < million; ++i) nest = make<Pair>(runtime.mutator, Value{}, nest);
  for (Int i = 0; i < million; ++i) nest = make_selector(runtime.mutator, nest, 1);
  collect(keeping(runtime.mutator, nest), Collection::minor);
  EXPECT_EQ(nest, integer(7));
  EXPECT_EQ(runtime.statistics().selectors_evaluated, million);
  EXPECT_EQ(runtime.statistics().copied_bytes + runtime.statistics().marked_bytes, 0U);
}

TEST(Selectors, AMillionThatSelectEachOtherAreEvaluatedOnceEachFromEitherEnd) {
  for (const bool reversed : {false, true}) {
    LazyRuntime runtime{"nursery=128M"};
    std::vector<Value> all;
    for (Value chain = integer(7); all.size() < million; all.push_back(chain)) {
      chain = make_selector(runtime.mutator, make<Pair>(runtime.mutator, chain, Value{}), 0);
    }
    if (reversed) std::reverse(all.begin(), all.end());
    const ExternalRoots roots{runtime.heap, "all", std::span{all}};
    runtime.major();
    EXPECT_EQ(std::count(all.begin(), all.end(), integer(7)), million);
    EXPECT_EQ(runtime.statistics().selectors_evaluated, million);
  }
}

TEST(Selectors, AMillionThatWaitForAThunkSurviveAndAreForcedInTheEnd) {
  LazyRuntime runtime{""};
  const Root knot{runtime.mutator, make<Pair>(runtime.mutator, integer(7), Value{})};
  store(runtime.mutator, knot, &Pair::second, knot);
  Value chain = runtime.delay(knot);
  for (Int i = 0; i < million; ++i) chain = make_selector(runtime.mutator, chain, 1);
  collect(keeping(runtime.mutator, chain));
  EXPECT_EQ(runtime.violations(), "");
  EXPECT_EQ(force(runtime.mutator, chain).as<Pair>()->first, integer(7));
}

/// `span (< limit) [n ..]`, which gives a pair of streams.
struct Split : Thunk {
  Int n;
  Int limit;
  Value compute(Mutator& mutator) const {
    if (n == limit) return make<Pair>(mutator, Value{}, make<From>(mutator, n));
    const Root rest{mutator, make<Split>(mutator, n + 1, limit)};
    const Root first{mutator, make<Stream>(mutator, n, make_selector(mutator, rest, 0))};
    const Value second = make_selector(mutator, rest, 1);
    return make<Pair>(mutator, first, second);
  }
  static Code entry;
};
THUNKERY_THUNK(Split)

TEST(Selectors, HoldingTheSecondHalfOfASplitDoesNotKeepTheFirst) {
  for (const bool promoted : {false, true}) {
    LazyRuntime runtime{""};
    Mutator& mutator = runtime.mutator;
    Value first = make<Split>(mutator, 0, 3 * million);
    const Root second{mutator, make_selector(keeping(mutator, first), first, 1)};
    first = make_selector(mutator, first, 0);
    for (int i = 0; promoted && i < 2; ++i) collect(keeping(mutator, first), Collection::minor);
    for (Int i = 0; (first = force(mutator, first)).is_pointer(); ++i) {
      first = first.as<Stream>()->tail;
      if (i % million == million - 1) collect(keeping(mutator, first));
    }
    EXPECT_EQ(force(mutator, second).as<Stream>()->head, 3 * million);
    EXPECT_LT(runtime.statistics().peak_live_bytes, 100 * kib);
    EXPECT_LT(runtime.statistics().peak_footprint_bytes, 33 * mib);
  }
}

class DraggingTest : public LazyHeapTest {
 protected:
  DraggingTest() : LazyHeapTest{""} {}

  /// The bytes that collections copy, mark or promote for each of the next `count` elements.
  double kept_per_element(Int count) {
    const auto kept = [&] {
      const Statistics now = statistics();
      return static_cast<double>(now.copied_bytes + now.marked_bytes + now.promoted_in_place_bytes);
    };
    const double before = kept();
    Value rest = stream;
    stream = Value{};
    for (Int i = 0; i < count; ++i) rest = force(mutator, rest).as<Stream>()->tail;
    stream = rest;
    return (kept() - before) / static_cast<double>(count);
  }

  Root<> stream{mutator, make<From>(mutator, 0)};
};

TEST_F(DraggingTest, AConsumedStreamIsNotCopied) {
  EXPECT_LT(kept_per_element(5 * million), 0.01);
  EXPECT_LT(statistics().peak_footprint_bytes, 4 * mib);
}

TEST_F(DraggingTest, ADeadOldThunkDragsItOnlyForAWhile) {
  for (int round = 0; round < 2; ++round) {
    make_all_old();
    EXPECT_GT(kept_per_element(million / 10), 1);
    kept_per_element(3 * million);
    EXPECT_LT(kept_per_element(3 * million), 0.01);
  }
  EXPECT_LT(statistics().peak_footprint_bytes, 33 * mib);
}

TEST_F(DraggingTest, NorForEverBesideALargeOldGeneration) {
  const Root old{mutator, range(mutator, 1, cells_in(16 * mib))};
  make_all_old();
  kept_per_element(8 * million);
  EXPECT_LT(kept_per_element(4 * million), 0.01);
}

TEST(Dragging, NorWhenMemoryIsShort) {
  Runtime runtime{"max-heap=4M"};
  Value stream = make<From>(runtime.mutator, 0);
  for (int i = 0; i < 2; ++i) collect(keeping(runtime.mutator, stream), Collection::minor);
  for (Int i = 0; i < 3 * million; ++i) stream = force(runtime.mutator, stream).as<Stream>()->tail;
  EXPECT_LT(runtime.statistics().major_collections, 4U);
}

}  // namespace
}  // namespace thunkery::test
