#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

class MajorTest : public HeapTest {};

/// Unlinks all but one run of `kept` cells in each `period`.
void thin_out(Mutator& mutator, List list, Int kept, Int period) {
  List last_kept;
  for (Int i = 0; list; ++i, list = list->tail) {
    if (i % period >= kept) continue;
    if (last_kept) store(mutator, last_kept, &Cons::tail, list);
    last_kept = list;
  }
  store(mutator, last_kept, &Cons::tail, List{});
}

TEST_F(MajorTest, FindsExactlyWhatIsAlive) {
  const Root kept{mutator, range(mutator, 1, 5000)};
  Root dropped{mutator, range(mutator, 1, 7000)};
  make_all_old();
  dropped = List{};
  major();
  EXPECT_EQ(live_bytes(), 5000 * cons_bytes);
}

TEST_F(MajorTest, DenseBlocksAreMarkedWhereTheyAre) {
  const Root list{mutator, range(mutator, 1, cells_in(8 * mib))};
  make_all_old();
  const Statistics before = statistics();
  major();
  EXPECT_LE(statistics().copied_bytes - before.copied_bytes, 128 * kib);
  EXPECT_GE(statistics().marked_bytes - before.marked_bytes, 8 * mib - 128 * kib);
}

TEST_F(MajorTest, SparseBlocksAreCopiedOut) {
  const Root list{mutator, range(mutator, 1, cells_in(8 * mib))};
  make_all_old();
  thin_out(mutator, list, 1, 16);
  const std::int64_t total = sum(list);
  EXPECT_GE(growth_of(&Statistics::copied_bytes,
                      [&] {
                        major();
                        major();
                      }),
            8 * mib / 16 - 32 * kib);
  EXPECT_EQ(sum(list), total);
}

TEST_F(MajorTest, PromotionFillsTheHolesThatMarkingFound) {
  const Root list{mutator, range(mutator, 1, cells_in(4 * mib))};
  make_all_old();
  thin_out(mutator, list, 300, 400);
  major();
  const std::int64_t total = sum(list);

  const Root holder{mutator, make_array(mutator, 1000)};
  const std::uint64_t reused = growth_of(&Statistics::reused_hole_bytes, [&] {
    for (std::size_t i = 0; i < 1000; ++i) {
      const List survivor = range(mutator, 1, 10);
      store(mutator, holder, i, survivor);
      allocate_garbage(kib);
      if (i % 20 == 19) make_all_old();
    }
  });
  EXPECT_GE(reused, 9000 * cons_bytes);
  EXPECT_EQ(sum(list), total);
  for (const Value survivor : holder->elements()) ASSERT_EQ(sum(survivor.as<Cons>()), 55);
}

TEST(Major, NeedsNoReserveAsLargeAsTheLiveData) {
  Runtime runtime{"max-heap=32M"};
  const Root list{runtime.mutator, range(runtime.mutator, 1, cells_in(24 * mib))};
  runtime.major();
  runtime.allocate_garbage(64 * mib);
  EXPECT_EQ(sum(list), sum_to(cells_in(24 * mib)));
  EXPECT_EQ(runtime.violations(), "");
}

TEST(Major, WithoutToSpaceTheRestStaysInPlace) {
  Runtime runtime{"verify,max-heap=8M,nursery=4M"};
  // Nothing has survived so far, so all of the nursery is expected to fit in what little is left.
  const Root list{runtime.mutator, range(runtime.mutator, 1, cells_in(4 * mib - 64 * kib))};
  ASSERT_EQ(runtime.statistics().collections(), 0U);
  runtime.minor();
  EXPECT_GT(runtime.statistics().copied_bytes, mib);
  EXPECT_GT(runtime.statistics().marked_bytes, mib / 2);
  EXPECT_EQ(sum(list), sum_to(cells_in(4 * mib - 64 * kib)));
}

TEST(Major, BlocksThatWereGivenBackCountAgainOnceTheyAreUsed) {
  Runtime runtime{""};
  const Root buffers{runtime.mutator, make_array(runtime.mutator, 640)};
  const auto fill_the_gaps = [&] {
    for (std::size_t i = 0; i < buffers->size(); ++i) {
      if (buffers->at(i).is_pointer()) continue;
      const Value buffer = make_raw_array<char>(runtime.mutator, 127 * kib);
      store(runtime.mutator, buffers, i, buffer);
    }
  };
  fill_the_gaps();
  // About one is left in each chunk, so memory has to go back block by block.
  for (std::size_t i = 0; i < buffers->size(); i += 16) fill(runtime.mutator, buffers, i, 15, {});
  runtime.major();
  ASSERT_LT(runtime.statistics().footprint_bytes, 50 * mib);
  fill_the_gaps();
  EXPECT_GE(runtime.statistics().footprint_bytes, buffers->size() * 127 * kib);
}

TEST(Major, AFullWorkListLosesNothing) {
  // Each array leads to the next by its first element, so all of its other edges pile up.
  constexpr std::size_t width = 1000;
  constexpr std::size_t depth = 400;
  Runtime runtime{"verify,nursery=32M"};
  Mutator& mutator = runtime.mutator;
  const Root leaves{mutator, make_array(mutator, width * depth)};
  for (std::size_t i = 0; i < leaves->size(); ++i) store(mutator, leaves, i, runtime.cons(1));
  Root<> chain{mutator};
  for (std::size_t level = 0; level < depth; ++level) {
    const Ref<Array> array = make_array(mutator, width + 1, chain);
    copy(mutator, array, 0, leaves->elements().subspan(level * width, width));
    chain = array;
  }
  fill(mutator, leaves, 0, leaves->size(), Value{});

  runtime.make_all_old();
  runtime.major();
  std::int64_t total = 0;
  for (Value link = chain; link.is_pointer(); link = link.as<Array>()->at(width)) {
    for (const Value leaf : link.as<Array>()->elements().first(width))
      total += sum(leaf.as<Cons>());
  }
  EXPECT_EQ(total, width * depth);
}

TEST(Major, TenMillionCellsAreCollectedAndVerifiedOnA64KiBStack) {
  constexpr Int length = 10'000'000;
  std::int64_t total = 0;
  on_a_native_stack_of(64 * kib, [&] {
    Runtime runtime;
    const Root list{runtime.mutator, range(runtime.mutator, 1, length)};
    runtime.major();
    total = sum(list);
  });
  EXPECT_EQ(total, sum_to(length));
}

}  // namespace
}  // namespace thunkery::test
