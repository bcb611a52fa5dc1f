#include <stdexcept>
#include <thread>

#include "gc/mutator/mutator_core.hpp"
#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

class GenerationsTest : public HeapTest {
 protected:
  std::uint64_t copied_by(auto collection) {
    return growth_of(&Statistics::copied_bytes, collection);
  }
};

TEST_F(GenerationsTest, AllocationIsContiguousAndCounted) {
  const Address first = cons(1).address();
  EXPECT_EQ(cons(2).address(), first + cons_bytes);
  EXPECT_EQ(statistics().allocated_bytes, 2 * cons_bytes);
  minor();
  EXPECT_EQ(statistics().allocated_bytes, 2 * cons_bytes);
}

TEST_F(GenerationsTest, ASurvivorAgesOnceAndIsThenLeftAlone) {
  const Root list{mutator, range(mutator, 1, 100)};
  allocate_garbage(100 * kib);
  EXPECT_EQ(copied_by([&] { minor(); }), 100 * cons_bytes);
  EXPECT_TRUE(detail::is_young(list));
  EXPECT_EQ(copied_by([&] { minor(); }), 100 * cons_bytes);
  EXPECT_FALSE(detail::is_young(list));
  EXPECT_EQ(copied_by([&] { minor(); }), 0U);
  EXPECT_EQ(sum(list), sum_to(100));
}

TEST_F(GenerationsTest, WhatDiesWhileAgeingIsNeverPromoted) {
  Root list{mutator, range(mutator, 1, 100)};
  minor();
  list = List{};
  EXPECT_EQ(copied_by([&] { minor(); }), 0U);
}

TEST_F(GenerationsTest, AMajorCollectionLeavesYoungSurvivorsYoung) {
  const Root old{mutator, make<Cell>(mutator, Value{})};
  make_all_old();
  const List young = cons(1);
  store(mutator, old, &Cell::value, young);
  major();
  major();
  EXPECT_FALSE(detail::is_young(old));
  EXPECT_TRUE(detail::is_young(old->value));
  minor();
  EXPECT_EQ(sum(old->value.as<Cons>()), 1);
}

TEST_F(GenerationsTest, SharingAndCyclesSurviveCopying) {
  const Root ring{mutator, cons(1)};
  const List second = cons(2, ring);
  store(mutator, ring, &Cons::tail, second);
  EXPECT_EQ(copied_by([&] { minor(); }), 2 * cons_bytes);
  EXPECT_EQ(ring->tail->tail, ring.get());
}

TEST_F(GenerationsTest, CopyingKeepsAListInOrderOfTraversal) {
  List list;
  for (Int i = 0; i < 20; ++i) {
    list = cons(i, list);
    cons(0);
  }
  collect(keeping(mutator, list), Collection::minor);
  for (; list->tail; list = list->tail)
    ASSERT_EQ(list->tail.address(), list.address() + cons_bytes);
}

TEST_F(GenerationsTest, WhenNearlyEverythingSurvivesTheYoungArePromotedInPlace) {
  const Root list{mutator, range(mutator, 1, cells_in(12 * mib))};
  EXPECT_GE(statistics().promotions_in_place, 1U);
  EXPECT_GE(statistics().promoted_in_place_bytes, 4 * mib);
  EXPECT_LE(statistics().copied_bytes, 2 * mib);
  EXPECT_EQ(sum(list), sum_to(cells_in(12 * mib)));
}

TEST_F(GenerationsTest, PromotionInPlaceLeavesNoRecordForAMinorCollectionToExamine) {
  // An old ephemeron is remembered once a major collection has put a young value in its thunk's
  // place.
  const Root thunk{mutator, make<From>(mutator, 1)};
  const Root ephemeron{mutator, make_ephemeron(mutator, integer(0), thunk)};
  make_all_old();
  force(mutator, thunk);
  major();
  ASSERT_FALSE(heap.core().ephemerons.remembered.empty());
  const Root resource{mutator, make_resource(mutator, nullptr, 0, [](void* /*data*/) {})};
  identity(mutator, resource);

  mutator.core().collect(gc::Extent::promote_in_place);
  heap.core().resources.records().for_each(
      [](const gc::ResourceRecord& /*record*/, bool is_young) { EXPECT_FALSE(is_young); });
  const Statistics before = statistics();
  minor();
  EXPECT_EQ(statistics().ephemerons_examined, before.ephemerons_examined);
  EXPECT_EQ(statistics().identities_examined, before.identities_examined);
}

TEST_F(GenerationsTest, WhenLittleSurvivesNothingIsPromotedUntraced) {
  allocate_garbage(20 * mib);
  EXPECT_GE(statistics().minor_collections, 19U);
  EXPECT_EQ(statistics().collections(), statistics().minor_collections);
}

TEST_F(GenerationsTest, ALargeClosureIsNeverCopied) {
  const Root array{mutator, make_array(mutator, detail::max_small_size / word_size)};
  const Address address = array.get().address();
  make_all_old();
  major();
  EXPECT_EQ(array.get().address(), address);
  EXPECT_EQ(statistics().copied_bytes, 0U);
}

TEST_F(GenerationsTest, DeadLargeClosuresAreFreedByMinorCollections) {
  for (int i = 0; i < 1000; ++i) make_raw_array<char>(mutator, 300 * kib);
  EXPECT_EQ(statistics().major_collections, 0U);
  EXPECT_LE(statistics().peak_footprint_bytes, 5 * mib);
}

TEST(LibraryCalls, KeepTheirArgumentsWhenAListOutgrowsANearlyFullNursery) {
  for (std::size_t slack = 0; slack <= 4 * cons_bytes; slack += cons_bytes) {
    Runtime runtime{"verify,nursery=64K"};
    runtime.allocate_garbage(64 * kib - 2 * cons_bytes - slack);
    ASSERT_EQ(runtime.statistics().collections(), 0U);
    Value list;
    for (Int i = 1; i <= 20'000; ++i) {
      list = make<Cell>(runtime.mutator, make_array(runtime.mutator, 1, list));
    }
    EXPECT_GT(runtime.statistics().collections(), 4U);
    Int length = 0;
    for (; list.is_pointer(); ++length) list = list.as<Cell>()->value.as<Array>()->at(0);
    EXPECT_EQ(length, 20'000);
  }
}

TEST(Heaps, AreIndependentAcrossThreads) {
  std::vector<std::int64_t> sums(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(sums.size());
    for (std::int64_t& total : sums) {
      threads.emplace_back([&total] {
        for (int round = 0; round < 5; ++round) {
          Runtime runtime{"verify,nursery=256K"};
          total += sum(range(runtime.mutator, 1, 100'000));
        }
      });
    }
  }
  EXPECT_THAT(sums, testing::Each(5 * sum_to(100'000)));
}

TEST_F(GenerationsTest, ASecondMutatorOnOneThreadIsRefused) {
  EXPECT_THAT([&] { const Mutator second{heap}; },
              throws<std::logic_error>("already has a mutator"));
  EXPECT_EQ(sum(range(mutator, 1, 100'000)), sum_to(100'000));
}

}  // namespace
}  // namespace thunkery::test
