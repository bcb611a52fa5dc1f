#include <chrono>
#include <thread>

#include "tests/support/fixture.hpp"
#include "thunkery/c/error.h"
#include "workloads/synthetic.hpp"

namespace thunkery::test {
namespace {

struct Case {
  const char* name;
  workloads::Checksum (*run)(Mutator&, workloads::Size);
  workloads::Size size;
  workloads::Checksum checksum;
  workloads::Size small_size;
  workloads::Checksum small_checksum;
  std::string options{};
};

workloads::Checksum small_synthetic(Mutator& mutator, workloads::Size n) {
  return workloads::Synthetic{.survival = 0.25, .mutation = 0.5, .live_bytes = 4000}(mutator, n);
}

// The checksums are those of bench/peers. Those of gcbench and synthetic come from models of them.
const std::vector<Case> cases{
    {"lists", workloads::lists, 2000, 369473815, 3, 20164500},
    {"sieve", workloads::sieve, 1000, 7919, 15, 47},
    {"trees", workloads::trees, 14, 210530889, 4, 556779719},
    {"map", workloads::map, 50'000, 150110751, 100, 589257342},
    {"table", workloads::table, 400'000, 275327424, 100, 906973979},
    {"queue", workloads::queue, 1'200'000, 266729727, 100, 0},
    {"deep", workloads::deep, 100'000, 21049965, 20, 4410},
    {"window", workloads::ignoring_stalls<workloads::window>, 12, 112853324, 3, 911222771},
    {"cache", workloads::ignoring_stalls<workloads::cache>, 3000, 197013953, 2, 338660268},
    {"derive", workloads::derive, 2000, 274409622, 2, 788567975},
    {"graph", workloads::graph, 50'000, 212711472, 40, 172896777},
    {"series", workloads::series, 200'000, 567054426, 100, 538504924},
    {"align", workloads::align, 200, 542569235, 4, 118389662},
    {"gcbench", workloads::gcbench, 12, 351906850, 4, 955297},
    {"synthetic", small_synthetic, 500'000, 199608084, 500, 322317437},
    {"c_trees", workloads::in_c<precise_trees>, 14, 210530889, 4, 556779719},
    {"c_map", workloads::in_c<precise_map>, 50'000, 150110751, 100, 589257342},
    {"conservative_trees", workloads::in_c<conservative_trees>, 14, 210530889, 4, 556779719,
     "conservative,"},
    {"conservative_map", workloads::in_c<conservative_map>, 50'000, 150110751, 100, 589257342,
     "conservative,"},
};

void PrintTo(const Case& workload, std::ostream* out) { *out << workload.name; }

class WorkloadTest : public testing::TestWithParam<Case> {
  void TearDown() override { thk_set_error_handler(nullptr, nullptr); }
};

TEST_P(WorkloadTest, GivesItsChecksumVerified) {
  Runtime runtime{GetParam().options + "verify"};
  EXPECT_EQ(GetParam().run(runtime.mutator, GetParam().size), GetParam().checksum);
  EXPECT_GT(runtime.statistics().collections(), 0U);
}

TEST_P(WorkloadTest, GivesItsChecksumAndNoWarningInDebugMode) {
  Runtime runtime{GetParam().options + "debug"};
  set_violation_handler(
      runtime.heap, [](std::span<const Violation> found) { ADD_FAILURE() << to_string(found[0]); });
  EXPECT_EQ(GetParam().run(runtime.mutator, GetParam().size), GetParam().checksum);
}

TEST_P(WorkloadTest, GivesItsChecksumInATightHeap) {
  Runtime runtime{GetParam().options + "nursery=64K,max-heap=96M"};
  EXPECT_EQ(GetParam().run(runtime.mutator, GetParam().size), GetParam().checksum);
  EXPECT_EQ(runtime.violations(), "");
}

TEST_P(WorkloadTest, GivesItsChecksumUnderStress) {
  // Verifying the million slots of `table` hundreds of times would take too long.
  Runtime runtime{GetParam().options +
                  (GetParam().run == workloads::table ? "stress" : "stress,verify")};
  EXPECT_EQ(GetParam().run(runtime.mutator, GetParam().small_size), GetParam().small_checksum);
}

INSTANTIATE_TEST_SUITE_P(All, WorkloadTest, testing::ValuesIn(cases));

TEST(Stalls, KeepTheWorstAndCountThoseOverAMillisecond) {
  using std::chrono::microseconds;
  workloads::Stalls stalls;
  for (const int length : {1000, 2500, 1001, 3}) stalls.add(microseconds{length});
  EXPECT_EQ(stalls.line(), "worst 2.50 ms, 2 over 1 ms\n");
  stalls.merge({.worst = microseconds{7000}, .over_1_ms = 3});
  EXPECT_EQ(stalls.line(), "worst 7.00 ms, 5 over 1 ms\n");
}

TEST(Stalls, IncludeASlowRequest) {
  constexpr std::chrono::milliseconds delay{5};
  workloads::Stalls stalls;
  bench::serve(3, stalls, [&](std::int64_t i, std::int64_t /*seed*/) {
    if (i == 2) std::this_thread::sleep_for(delay);
    return i;
  });
  EXPECT_GE(stalls.worst, delay);
}

Statistics after_running(const workloads::Synthetic& synthetic, workloads::Size n) {
  Runtime runtime{"nursery=256K,workers=1"};
  synthetic(runtime.mutator, n);
  return runtime.statistics();
}

double survivor_bytes(const Statistics& statistics) {
  return static_cast<double>(statistics.copied_bytes + statistics.marked_bytes +
                             statistics.promoted_in_place_bytes);
}

TEST(SyntheticWorkload, AllocatesObjectsOfTheSizeAskedFor) {
  for (const std::size_t bytes : {32U, 200U, 4000U}) {
    const workloads::Synthetic synthetic{.object_bytes = bytes, .live_bytes = 0};
    const std::uint64_t allocated = after_running(synthetic, 10'000).allocated_bytes -
                                    after_running(synthetic, 0).allocated_bytes;
    EXPECT_NEAR(static_cast<double>(allocated) / 10'000, static_cast<double>(bytes), 1);
  }
}

TEST(SyntheticWorkload, SurvivorsFollowTheSurvivalRate) {
  const auto survivors_at = [](double survival) {
    return survivor_bytes(after_running({.survival = survival, .live_bytes = mib}, 500'000));
  };
  const double baseline = survivors_at(0);
  for (const double survival : {0.1, 0.4}) {
    // A survivor may be copied twice, and then traced by a major collection.
    EXPECT_THAT((survivors_at(survival) - baseline) / (32 * 500'000),
                AllOf(testing::Gt(0.9 * survival), testing::Lt(3 * survival)));
  }
}

TEST(SyntheticWorkload, RememberedSlotsFollowTheMutationRate) {
  const auto slots_at = [](double mutation) {
    return after_running({.survival = 0.01, .mutation = mutation, .live_bytes = 4 * mib}, 500'000)
        .remembered_slots_scanned;
  };
  const std::uint64_t baseline = slots_at(0);
  const std::uint64_t few = slots_at(0.01);
  ASSERT_GE(few, baseline + 4000);
  EXPECT_GT(slots_at(0.1) - baseline, 5 * (few - baseline));
}

TEST(SyntheticWorkload, HoldsTheLiveDataAskedFor) {
  Runtime runtime{"max-heap=16M"};
  EXPECT_NO_THROW(workloads::Synthetic{.live_bytes = 8 * mib}(runtime.mutator, 1'000'000));
  EXPECT_THROW(workloads::Synthetic{.live_bytes = 20 * mib}(runtime.mutator, 0), HeapExhausted);
}

}  // namespace
}  // namespace thunkery::test
