#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

void expect_footprint_rule(const Statistics& statistics, std::size_t peak_live) {
  EXPECT_LE(statistics.peak_footprint_bytes, 3 * peak_live + 32 * mib);
}

/// Keeps the latest `window` of lists alive while allocating `total`.
void churn(Runtime& runtime, std::size_t window, std::size_t total) {
  constexpr std::size_t list_bytes = 100 * cons_bytes;
  const Root ring{runtime.mutator, make_array(runtime.mutator, window / list_bytes)};
  for (std::size_t i = 0; i < total / list_bytes; ++i) {
    const List list = range(runtime.mutator, 1, 100);
    store(runtime.mutator, ring, i % ring->size(), list);
  }
}

TEST(Sizing, AnUnusedHeapHoldsNoChunk) {
  const Heap heap{options_from("")};
  EXPECT_LT(heap.statistics().footprint_bytes, 512 * kib);
}

TEST(Sizing, TheNurseryGrowsWithSurvivalAndShrinksWithoutIt) {
  Runtime runtime{""};
  runtime.allocate_garbage(16 * mib);
  EXPECT_EQ(runtime.statistics().nursery_bytes, mib);
  churn(runtime, 2 * mib, 128 * mib);
  EXPECT_GE(runtime.statistics().nursery_bytes, 16 * mib);
  runtime.allocate_garbage(256 * mib);
  EXPECT_EQ(runtime.statistics().nursery_bytes, mib);
}

TEST(Sizing, AFixedNurseryStaysFixed) {
  for (const std::size_t size : {128 * kib, 48 * mib}) {
    Runtime runtime{"nursery=" + std::to_string(size)};
    churn(runtime, 2 * mib, 128 * mib);
    EXPECT_EQ(runtime.statistics().nursery_bytes, size);
  }
}

TEST(Sizing, TheFootprintRuleHoldsWhenDataDiesInOrder) {
  for (const std::size_t window : {mib, 20 * mib}) {
    Runtime runtime{""};
    churn(runtime, window, 400 * mib);
    expect_footprint_rule(runtime.statistics(), window + window / 50);
  }
}

TEST(Sizing, TheFootprintRuleHoldsWhenDataOfAnySizeDiesAtRandom) {
  // Dense when it is marked and sparse soon after: the case that fragments.
  constexpr std::size_t live = 24 * mib;
  for (const std::size_t bytes :
       {16U, 100U, 1000U, 9000U, 17'000U, 33'000U, 300'000U, 1'100'000U}) {
    for (const char* options : {"", "nursery=1M"}) {
      SCOPED_TRACE(std::to_string(bytes) + " bytes, " + options);
      Runtime runtime{options};
      runtime.replace_at_random(bytes, live, 6 * live);
      const Statistics statistics = runtime.statistics();
      expect_footprint_rule(statistics, live + 2 * mib);
      EXPECT_LE(statistics.copied_bytes + statistics.marked_bytes, 4 * statistics.allocated_bytes);
    }
  }
}

TEST(Sizing, MemoryGoesBackOnceTheDataIsDropped) {
  Runtime runtime{""};
  Root list{runtime.mutator, range(runtime.mutator, 1, cells_in(128 * mib))};
  list = List{};
  runtime.major();
  EXPECT_LE(runtime.statistics().footprint_bytes, 32 * mib);
}

TEST(Sizing, AShrinkingCollectionLeavesLittleButTheLiveData) {
  Runtime runtime{"verify"};
  const Root parts{runtime.mutator, runtime.array_of_lists(3000, 8 * kib)};
  runtime.make_all_old();
  for (std::size_t i = 0; i < parts->size(); i += 3) store(runtime.mutator, parts, i, Value{});
  runtime.allocate_garbage(16 * mib);
  collect(runtime.mutator, Collection::shrinking);
  EXPECT_LE(runtime.statistics().footprint_bytes,
            runtime.statistics().live_bytes / 8 * 9 + 2 * mib);
  runtime.allocate_garbage(16 * mib);
  EXPECT_EQ(sum(parts->at(1).as<Cons>()), sum_to(cells_in(8 * kib)));
}

TEST(Sizing, PinnedAndLargeClosuresOfMixedSizesReachASteadyFootprint) {
  Runtime runtime{"workers=1"};
  const Root table{runtime.mutator, make_array(runtime.mutator, 1500)};
  std::minstd_rand random;
  const auto peak_after = [&](int replacements) {
    for (int i = 0; i < replacements; ++i) {
      // From 8 bytes to 256 KiB, with each doubling as likely as the next.
      const std::size_t least = std::size_t{8} << random() % 15;
      const Value buffer =
          make_raw_array<char>(runtime.mutator, least + random() % least,
                               random() % 4 == 0 ? Placement::movable : Placement::pinned);
      // A few of them outlive very many others.
      store(runtime.mutator, table, random() % (1 + random() % table->size()), buffer);
    }
    return runtime.statistics().peak_footprint_bytes;
  };
  const std::uint64_t early = peak_after(100'000);
  EXPECT_LE(peak_after(200'000), early / 8 * 9);
  expect_footprint_rule(runtime.statistics(),
                        static_cast<std::size_t>(runtime.statistics().peak_live_bytes) + 256 * kib);
  EXPECT_EQ(runtime.violations(), "");
}

TEST(Sizing, ScatteredSurvivorsDoNotHoldOnToTheirChunks) {
  Runtime runtime{""};
  const Root parts{runtime.mutator, runtime.array_of_lists(1024, 128 * kib)};
  runtime.make_all_old();
  for (std::size_t i = 0; i < parts->size(); i += 16) fill(runtime.mutator, parts, i, 15, Value{});
  runtime.major();
  EXPECT_LE(runtime.statistics().footprint_bytes, 3 * runtime.statistics().live_bytes + 32 * mib);
}

TEST(Sizing, HugeShortLivedArraysReuseTheirMemory) {
  Runtime runtime{""};
  make_raw_array<char>(runtime.mutator, 48 * mib);
  for (int i = 0; i < 8; ++i) {
    runtime.allocate_garbage(2 * mib);
    make_raw_array<char>(runtime.mutator, 48 * mib);
  }
  runtime.allocate_garbage(2 * mib);
  EXPECT_GE(runtime.statistics().footprint_bytes, 48 * mib);
  expect_footprint_rule(runtime.statistics(), 48 * mib);
}

TEST(Sizing, OneCollectionShrinksAHeapOfThinlySpreadSurvivors) {
  for (const std::size_t bytes : {100U, 100'000U}) {
    Runtime runtime{""};
    const Root all{runtime.mutator, make_array(runtime.mutator, 128 * mib / bytes)};
    for (std::size_t i = 0; i < all->size(); ++i) {
      const Value buffer = make_raw_array<char>(runtime.mutator, bytes);
      store(runtime.mutator, all, i,
            i % 40 == 0 ? make_bytes(runtime.mutator, std::string(bytes, 'x')) : buffer);
    }
    for (std::size_t i = 0; i < all->size(); ++i) {
      if (i % 40 != 0) store(runtime.mutator, all, i, Value{});
    }
    runtime.major();
    EXPECT_LE(runtime.statistics().footprint_bytes, 3 * runtime.statistics().live_bytes + 32 * mib);
    runtime.allocate_garbage(8 * mib);
    for (std::size_t i = 0; i < all->size(); i += 40)
      ASSERT_EQ(view(all->at(i).as<Bytes>()), std::string(bytes, 'x'));
    EXPECT_EQ(runtime.violations(), "");
  }
}

TEST(Sizing, AHeapShrinksByItselfWhileOnlyGarbageIsMade) {
  Runtime runtime{""};
  range(runtime.mutator, 1, cells_in(40 * mib));
  ASSERT_GT(runtime.statistics().footprint_bytes, 40 * mib);
  for (int i = 0; i < 30'000 && runtime.statistics().footprint_bytes > 35 * mib; ++i) {
    make_raw_array<char>(runtime.mutator, mib - kib);
  }
  EXPECT_LE(runtime.statistics().footprint_bytes, 35 * mib);
}

struct DoNothing : Function<1> {
  static Value call(Mutator& /*mutator*/, Value /*key*/) { return {}; }
  static Code entry;
};
THUNKERY_FUNCTION(DoNothing)

TEST(Sizing, WhatOnlyFinalizersHoldDoesNotRaiseTheAllowance) {
  Runtime runtime{""};
  const Root function{runtime.mutator, make<DoNothing>(runtime.mutator)};
  for (Int i = 0; i < 3'000'000; ++i) {
    const Value key = runtime.cons(i);
    add_finalizer(interruptible(runtime.mutator), key, function);
  }
  EXPECT_LT(runtime.statistics().peak_footprint_bytes, 64 * mib);
}

TEST(Sizing, AnInterpretersStackCountsAsLiveData) {
  Runtime runtime{""};
  std::vector<Value> stack(40 * mib / word_size);
  const ExternalRoots roots{runtime.heap, "stack", std::span{stack}};
  runtime.allocate_garbage(64 * mib);
  EXPECT_GT(runtime.statistics().nursery_bytes, 40 * mib);
}

}  // namespace
}  // namespace thunkery::test
