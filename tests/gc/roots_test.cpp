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
  const std::uint64_t with_list = statistics().live_bytes;
  moved = Handle<List>{};
  major();
  EXPECT_EQ(statistics().live_bytes, with_list - 10 * cons_bytes);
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

TEST_F(RootsTest, HandleSlotsAreReused) {
  for (int i = 0; i < 100'000; ++i) const Handle<> handle{heap};
  major();
  EXPECT_EQ(statistics().live_bytes, detail::block_size);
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
  EXPECT_EQ(statistics().live_bytes, 0U);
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

TEST(RootsDeathTest, AHeapThatDiesBeforeItsHandlesSaysSo) {
  auto heap = std::make_unique<Heap>(options_from(""));
  const Handle<> handle{*heap};
  EXPECT_DEATH(heap.reset(), "1 handles or pins");
}

}  // namespace
}  // namespace thunkery::test
