#include "tests/support/fixture.hpp"
#include "thunkery/c/error.h"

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

// The checksums are those of bench/peers/workloads.ml.
const std::vector<Case> cases{
    {"lists", workloads::lists, 2000, 369473815, 3, 20164500},
    {"sieve", workloads::sieve, 1000, 7919, 15, 47},
    {"trees", workloads::trees, 14, 210530889, 4, 556779719},
    {"map", workloads::map, 50'000, 150110751, 100, 589257342},
    {"table", workloads::table, 400'000, 275327424, 100, 906973979},
    {"queue", workloads::queue, 1'200'000, 266729727, 100, 0},
    {"deep", workloads::deep, 100'000, 21049965, 20, 4410},
    {"c_trees", workloads::in_c<precise_trees>, 14, 210530889, 4, 556779719},
    {"c_map", workloads::in_c<precise_map>, 50'000, 150110751, 100, 589257342},
    {"conservative_trees", workloads::in_c<conservative_trees>, 14, 210530889, 4, 556779719,
     "conservative,"},
    {"conservative_map", workloads::in_c<conservative_map>, 50'000, 150110751, 100, 589257342,
     "conservative,"},
};

void PrintTo(const Case& workload, std::ostream* out) {
  *out << workload.name;
}  // NOLINT(readability-identifier-naming)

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

}  // namespace
}  // namespace thunkery::test
