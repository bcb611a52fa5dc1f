#include <array>
#include <memory>
#include <stdexcept>
#include <utility>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

class RootsTest : public HeapTest {};

TEST_F(RootsTest, AHandleKeepsItsValueThroughMovesAndNoLonger) {
  Handle<List> handle{heap, range(mutator, 1, 10)};
  Handle<List> moved{std::move(handle)};
  major();
  EXPECT_EQ(sum(moved), 55);
  moved = Handle<List>{};
  major();
  EXPECT_EQ(live_bytes(), 0U);
  EXPECT_FALSE(moved.get());
  EXPECT_THROW(moved = List{}, std::logic_error);
}

TEST_F(RootsTest, AMinorCollectionVisitsOnlyYoungHandles) {
  std::vector<Handle<List>> handles;
  for (Int i = 0; i < 50'000; ++i) handles.emplace_back(heap, cons(i));
  make_all_old();
  handles[777] = cons(-1);
  EXPECT_EQ(growth_of(&Statistics::remembered_slots_scanned, [&] { minor(); }), 1U);
  major();
  minor();
  EXPECT_EQ(handles[777]->head, -1);
  EXPECT_EQ(handles[49'999]->head, 49'999);
}

TEST_F(RootsTest, HandleSlotsAreReusedAndEmptyBlocksFreed) {
  for (int i = 0; i < 100'000; ++i) const Handle<> handle{heap};
  EXPECT_LE(statistics().peak_footprint_bytes, 3 * mib);

  std::vector<Handle<List>> handles;
  for (Int i = 0; i < 50'000; ++i) handles.emplace_back(heap, cons(i));
  handles.erase(handles.begin(), handles.end() - 1);
  major();
  EXPECT_EQ(live_bytes(), detail::block_size + cons_bytes);
  for (Int i = 0; i < 50'000; ++i) handles.emplace_back(heap, cons(i));
  major();
  EXPECT_EQ(handles.front()->head, 49'999);
  EXPECT_EQ(handles[1001]->head, 1000);
}

TEST_F(RootsTest, RootsHandlesAndPinsReadLikeTheirValues) {
  Root list{mutator, range(mutator, 1, 2)};
  const Handle handle{heap, list};
  const Pin pin{heap, handle};
  const Root<> untyped{mutator, pin};
  EXPECT_EQ((*handle).head, 1);
  EXPECT_EQ(untyped.as<Cons>()->tail->head, 2);
  int length = 0;
  for (; list; list = list->tail) ++length;
  EXPECT_EQ(length, 2);
}

TEST_F(RootsTest, ARegisteredRangeIsReadAtEveryCollectionUntilItEnds) {
  std::array<Value, 3> registers;
  {
    const ExternalRoots roots{heap, "registers", registers};
    const ExternalRoots overlapping{heap, "again", std::span{registers}.last(2)};
    make_all_old();
    registers[1] = range(mutator, 1, 10);
    minor();
    major();
    EXPECT_EQ(sum(registers[1].as<Cons>()), 55);
  }
  major();
  EXPECT_EQ(live_bytes(), 0U);
}

TEST_F(RootsTest, ACallbackSeesEachRootUpdatedAtOnce) {
  // This interpreter keeps its root in a form of its own, so it visits a temporary.
  Word scrambled = ~Value{}.bits();
  const ExternalRoots roots{heap, "accumulator", [&](RootVisitor& visit) {
                              Value value = Value::from_bits(~scrambled);
                              visit(value);
                              scrambled = ~value.bits();
                            }};
  scrambled = ~range(mutator, 1, 10).bits();
  make_all_old();
  major();
  EXPECT_EQ(sum(Value::from_bits(~scrambled).as<Cons>()), 55);
}

TEST(Keeping, UpdatesLocalsAtEverySortOfSafePoint) {
  Runtime runtime{"verify,stress"};
  Mutator& mutator = runtime.mutator;
  List first = runtime.cons(1);
  Value second = make<Cons>(keeping(mutator, first), 2, List{});
  make_pinned<Cell>(keeping(mutator, first, second), Value{});
  make_array(keeping(mutator, first, second), 100'000);
  make_bytes(keeping(mutator, first, second), "text");
  make_closure(keeping(mutator, first, second), info_of<Array>(), {});
  collect(keeping(mutator, first, second, first));
  EXPECT_EQ(runtime.statistics().collections(), 7U);
  EXPECT_EQ(first->head, 1);
  EXPECT_EQ(second.as<Cons>()->head, 2);
}

}  // namespace
}  // namespace thunkery::test
