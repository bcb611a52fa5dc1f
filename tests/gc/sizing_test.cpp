#include <random>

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
  const Runtime runtime;
  EXPECT_LT(runtime.statistics().footprint_bytes, 512 * kib);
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

TEST(Sizing, TheFootprintRuleHoldsWhenDataDiesAtRandom) {
  // Dense when it is marked and sparse soon after: the case that fragments.
  for (const Int cells : {1, 4, 40}) {
    for (const char* options : {"", "nursery=1M"}) {
      Runtime runtime{options};
      const std::size_t item_bytes = static_cast<std::size_t>(cells) * cons_bytes;
      const std::size_t slots = 12 * mib / item_bytes;
      const Root table{runtime.mutator, make_array(runtime.mutator, slots)};
      std::minstd_rand random;  // NOLINT(cert-msc51-cpp)
      for (std::size_t i = 0; i < 20 * slots; ++i) {
        const List item = range(runtime.mutator, 1, cells);
        store(runtime.mutator, table, random() % slots, item);
      }
      expect_footprint_rule(runtime.statistics(), slots * (item_bytes + word_size) + mib);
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

TEST(Sizing, ScatteredSurvivorsDoNotHoldOnToTheirChunks) {
  Runtime runtime{""};
  const Root parts{runtime.mutator, make_array(runtime.mutator, 1024)};
  for (std::size_t i = 0; i < parts->size(); ++i) {
    const List part = range(runtime.mutator, 1, cells_in(128 * kib));
    store(runtime.mutator, parts, i, part);
  }
  runtime.make_all_old();
  for (std::size_t i = 0; i < parts->size(); i += 16) fill(runtime.mutator, parts, i, 15, Value{});
  runtime.major();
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

}  // namespace
}  // namespace thunkery::test
