#include <stdexcept>
#include <utility>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

class PinningTest : public HeapTest {
 protected:
  void collect_in_every_way() {
    make_all_old();
    major();
    major();
    allocate_garbage(2 * mib);
  }
};

TEST_F(PinningTest, APinnedClosureKeepsItsAddressAndItsYoungFields) {
  const Root cell{mutator, make_pinned<Cell>(mutator, range(mutator, 1, 4))};
  const Root array{mutator, make_array(mutator, 3, cons(5), Placement::pinned)};
  const Root text{mutator, make_bytes(mutator, "stay", Placement::pinned)};
  const Address address = cell.get().address();
  const std::string_view contents = view(text);
  collect_in_every_way();
  EXPECT_EQ(cell.get().address(), address);
  EXPECT_EQ(view(text).data(), contents.data());
  EXPECT_EQ(contents, "stay");
  EXPECT_EQ(sum(cell->value.as<Cons>()), 10);
  EXPECT_EQ(sum(array->at(2).as<Cons>()), 5);
}

TEST_F(PinningTest, HolesAmongPinnedClosuresAreReused) {
  const Root kept{mutator, make_array(mutator, 1000)};
  for (std::size_t i = 0; i < 200 * kept->size(); ++i) {
    const Ref<Bytes> buffer = make_raw_array<char>(mutator, 200 + i % 7 * 300, Placement::pinned);
    if (i % 200 == 0) store(mutator, kept, i / 200, buffer);
  }
  EXPECT_GT(statistics().reused_hole_bytes, 50 * mib);
  EXPECT_LE(statistics().peak_footprint_bytes, 36 * mib);
  major();
  EXPECT_GT(statistics().pinned_hole_bytes, mib);
  fill(mutator, kept, 0, kept->size(), {});
  major();
  EXPECT_EQ(statistics().pinned_hole_bytes, 0U);
}

TEST_F(PinningTest, APinHoldsAnExistingClosureOfAnyAge) {
  for (int age = 0; age <= 2; ++age) {
    List list = range(mutator, 1, 3);
    for (int i = 0; i < age; ++i) collect(keeping(mutator, list), Collection::minor);
    const Pin pin{heap, list};
    const Cons* fields = &*list;
    collect_in_every_way();
    EXPECT_EQ(&*pin.get(), fields);
    EXPECT_EQ(fields->head + sum(fields->tail), 6);
  }
}

TEST_F(PinningTest, AClosureMovesAgainOnceItsLastPinHasGone) {
  const Root list{mutator, cons(1)};
  const Address address = list.get().address();
  Pin<List> outer;
  {
    const Pin first{heap, list.get()};
    Pin second{heap, list.get()};
    outer = std::move(second);
  }
  major();
  EXPECT_EQ(list.get().address(), address);
  outer = {};
  major();
  EXPECT_NE(list.get().address(), address);
}

TEST_F(PinningTest, DeadNeighboursOfAPinnedClosureStillDie) {
  range(mutator, 1, 100);
  const Pin pin{heap, cons(1)};
  major();
  EXPECT_EQ(live_bytes(), cons_bytes + detail::block_size);  // and the handles' block
}

TEST_F(PinningTest, ImmediatesAndStaticsNeedNoPinAndAnotherHeapsClosureIsRefused) {
  EXPECT_EQ((Pin{heap, Value::integer(3)}.get().as_integer()), 3);
  EXPECT_EQ((Pin { heap, make_static<Cons>(4, List{}) } -> head), 4);
  Runtime other;
  EXPECT_THROW((Pin{heap, other.cons(1)}), std::invalid_argument);
}

}  // namespace
}  // namespace thunkery::test
