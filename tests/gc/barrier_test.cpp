#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

class BarrierTest : public HeapTest {};

std::uint64_t slots_scanned_by_a_minor(Runtime& runtime) {
  return runtime.growth_of(&Statistics::remembered_slots_scanned, [&] { runtime.minor(); });
}

TEST_F(BarrierTest, ASlotIsRememberedForAsLongAsItsValueIsYoung) {
  const Root cell{mutator, make<Cell>(mutator, Value{})};
  make_all_old();
  const List young = cons(1);
  store(mutator, cell, &Cell::value, young);
  EXPECT_EQ(slots_scanned_by_a_minor(*this), 1U);
  EXPECT_EQ(slots_scanned_by_a_minor(*this), 1U);
  EXPECT_EQ(slots_scanned_by_a_minor(*this), 0U);
  EXPECT_EQ(sum(cell->value.as<Cons>()), 1);
}

TEST_F(BarrierTest, OnlyOldToYoungStoresAreRemembered) {
  const Root old{mutator, make_array(mutator, 2)};
  make_all_old();
  const Root young{mutator, make_array(mutator, 1)};
  store(mutator, old, 0, old);
  store(mutator, old, 1, Value::from_bits(young.get().bits() | immediate_mask));
  store(mutator, young, 0, young);
  EXPECT_EQ(slots_scanned_by_a_minor(*this), 0U);
}

TEST_F(BarrierTest, AClosurePromotedWhileItPointsToAYoungOneIsRemembered) {
  const Root cell{mutator, make<Cell>(mutator, Value{})};
  minor();
  const List younger = cons(8);
  store(mutator, cell, &Cell::value, younger);
  minor();
  EXPECT_EQ(slots_scanned_by_a_minor(*this), 1U);
  EXPECT_EQ(sum(cell->value.as<Cons>()), 8);
}

TEST_F(BarrierTest, BulkCopyAndFillKeepYoungValuesAlive) {
  for (const std::size_t length : {300U, 1'000'000U}) {
    const Root array{mutator, make_array(mutator, length)};
    make_all_old();
    const std::size_t start = length - 250;
    std::vector<Value> values;
    for (Int i = 0; i < 200; ++i) values.push_back(i % 2 == 0 ? cons(i) : List{});
    copy(mutator, array, start, values);
    fill(mutator, array, 3, 40, cons(-1));

    EXPECT_EQ(slots_scanned_by_a_minor(*this), 140U);
    allocate_garbage(2 * mib);
    for (std::size_t i = 0; i < 200; i += 2) ASSERT_EQ(array->at(start + i).as<Cons>()->head, i);
    for (std::size_t i = 3; i < 43; ++i) ASSERT_EQ(array->at(i).as<Cons>()->head, -1);
  }
}

TEST(Barrier, FillingRemembersExactlyItsSlotsAndOnlyForAYoungValue) {
  Runtime runtime{"verify"};
  Mutator& mutator = runtime.mutator;
  const Root array{mutator, make_array(mutator, 20'000)};
  for (const std::size_t count : {0U, 1U, 64U, 200U, 19'000U}) {
    runtime.make_all_old();
    const List young = runtime.cons(1);
    fill(mutator, array, 61, count, young);
    EXPECT_EQ(slots_scanned_by_a_minor(runtime), count);
  }
  runtime.make_all_old();
  fill(mutator, array, 0, 20'000, array->at(61));
  EXPECT_EQ(slots_scanned_by_a_minor(runtime), 0U);
}

TEST(Barrier, WorkFollowsTheWritesAndNotTheSizeOfAnArray) {
  Runtime runtime{""};
  const Root array{runtime.mutator, make_array(runtime.mutator, 10'000'000)};
  runtime.make_all_old();
  const std::uint64_t marked = runtime.statistics().marked_bytes;
  for (std::size_t i = 0; i < 10; ++i) {
    const List young = runtime.cons(1);
    store(runtime.mutator, array, i * 999'983, young);
    EXPECT_LE(slots_scanned_by_a_minor(runtime), 2U);
  }
  EXPECT_EQ(runtime.statistics().marked_bytes, marked);
  EXPECT_EQ(runtime.violations(), "");
}

TEST(Barrier, CleanOldArraysCostAMinorCollectionNothing) {
  Runtime runtime{""};
  const Root arrays{runtime.mutator, make_array(runtime.mutator, 1'000'000)};
  for (std::size_t i = 0; i < arrays->size(); ++i) {
    const Value array = make_array(runtime.mutator, 4);
    store(runtime.mutator, arrays, i, array);
  }
  runtime.make_all_old();
  const Statistics before = runtime.statistics();
  EXPECT_EQ(slots_scanned_by_a_minor(runtime), 0U);
  EXPECT_EQ(runtime.statistics().marked_bytes, before.marked_bytes);
  EXPECT_EQ(runtime.statistics().copied_bytes, before.copied_bytes);
}

TEST(Barrier, ASlotWrittenOverAndOverIsRememberedOnce) {
#ifdef NDEBUG
  constexpr int writes = 1'000'000'000;
#else
  constexpr int writes = 1'000'000;
#endif
  Runtime runtime;
  const Root cell{runtime.mutator, make<Cell>(runtime.mutator, Value{})};
  runtime.make_all_old();
  const List young = runtime.cons(1);
  const std::uint64_t footprint = runtime.statistics().footprint_bytes;
  // Alternating defeats any filter that looks at the value being replaced.
  for (int i = 0; i < writes; i += 2) {
    store(runtime.mutator, cell, &Cell::value, Value{});
    store(runtime.mutator, cell, &Cell::value, young);
  }
  EXPECT_EQ(runtime.statistics().footprint_bytes, footprint);
  EXPECT_EQ(slots_scanned_by_a_minor(runtime), 1U);
}

TEST(Barrier, StoresOutliveTheMutatorThatMadeThem) {
  Heap heap{options_from("verify")};
  Handle<Ref<Cell>> cell;
  {
    Mutator first{heap};
    cell = Handle{heap, make_pinned<Cell>(first, Value{})};
    const List young = range(first, 1, 3);
    store(first, cell, &Cell::value, young);
  }
  Mutator second{heap};
  collect(second, Collection::minor);
  EXPECT_EQ(sum(cell->value.as<Cons>()), 6);
}

}  // namespace
}  // namespace thunkery::test
