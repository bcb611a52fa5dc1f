#include <cstdlib>
#include <numeric>

#include "tests/model/random_mutator.hpp"
#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

struct Setting {
  const char* options;
  std::size_t scale;
  int steps;
};

/// A seed picks its setting, so the seed alone replays a run.
const std::vector<Setting> settings{
    {"verify", 20'000, 3000},        {"verify,nursery=64K", 3000, 2500},
    {"nursery=128K", 10'000, 3000},  {"verify,stress", 20, 1000},
    {"verify,stress=50", 400, 1000}, {"verify,max-heap=4M", 30'000, 1500},
    {"max-heap=8M", 60'000, 1500},
};

Statistics run_seed(std::uint64_t seed) {
  const Setting& setting = settings[seed % settings.size()];
  RandomMutator mutator{seed, setting.options, setting.scale};
  mutator.run(setting.steps);
  Statistics statistics = mutator.statistics();
  statistics.collection_time = statistics.longest_pause = {};
  return statistics;
}

/// THUNKERY_SEED=N runs only that seed.
std::vector<std::uint64_t> seeds() {
  const char* chosen = std::getenv("THUNKERY_SEED");  // NOLINT(concurrency-mt-unsafe)
  if (chosen != nullptr) return {std::stoull(chosen)};
  std::vector<std::uint64_t> all(2 * settings.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

class ModelTest : public testing::TestWithParam<std::uint64_t> {};

TEST_P(ModelTest, TheHeapMatchesTheModelAfterEveryCollection) {
  std::cout << "replay with THUNKERY_SEED=" << GetParam() << std::endl;
  const Statistics statistics = run_seed(GetParam());
  EXPECT_GT(statistics.minor_collections, 0U);
  EXPECT_GT(statistics.copied_bytes, 0U);
  EXPECT_GT(statistics.ephemerons_examined, 0U);
}

INSTANTIATE_TEST_SUITE_P(Seed, ModelTest, testing::ValuesIn(seeds()));

TEST(Model, ASeedReplays) { EXPECT_EQ(run_seed(1), run_seed(1)); }

TEST(Model, NoticesEachKindOfDifference) {
  Runtime runtime;
  const List shared = runtime.cons(1);
  const List twin = runtime.cons(1);
  Node node{.header = info_of<Cons>().header(), .tag = shared.tag(), .words = {RawWord{1}, Int{0}}};
  Node other = node;
  const auto compare = [](std::initializer_list<Both> roots) { return first_difference(roots); };

  EXPECT_EQ(compare({{shared, &node}, {shared, &node}, {twin, &other}}), "");
  EXPECT_EQ(compare({{shared, &node}, {twin, &node}}), "one closure became two");
  EXPECT_EQ(compare({{shared, &node}, {shared, &other}}), "two closures became one");
  EXPECT_EQ(compare({{runtime.cons(2), &node}}), "a raw word differs");
  EXPECT_EQ(compare({{runtime.cons(1, twin), &node}}), "an immediate differs");
  EXPECT_EQ(compare({{Value{}, &node}}), "a pointer became an immediate");
  EXPECT_EQ(compare({{make<Double>(runtime.mutator, 1.0), &node}}), "a header differs");
  node.is_dead = true;
  EXPECT_EQ(compare({{shared, &node}}), "a reachable closure was found dead");
  node.holds = 1;
  EXPECT_EQ(compare({{shared, &node}}), "a closure moved that must not");
}

}  // namespace
}  // namespace thunkery::test
