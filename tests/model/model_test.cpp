#include <cstdlib>
#include <numeric>

#include "tests/model/random_mutator.hpp"
#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

struct Setting {
  const char* options;
  std::size_t scale;
  int steps;
};

void PrintTo(const Setting& setting, std::ostream* out) { *out << setting.options; }

/// A seed picks its setting, so the seed alone replays a run that has one worker.
const std::vector<Setting> settings{
    {"verify,workers=1", 20'000, 3000},
    {"verify,workers=1,nursery=64K", 3000, 2000},
    {"workers=3,nursery=128K,profile=/dev/null,profile-interval=16K", 10'000, 3000},
    {"verify,workers=1,stress", 20, 700},
    {"verify,workers=2,stress=50", 400, 1000},
    {"verify,workers=1,max-heap=4M", 30'000, 1500},
    {"workers=1,max-heap=8M", 60'000, 1500},
    {"verify,workers=4,max-heap=8M", 60'000, 1500},
    {"debug,track-allocations,workers=1", 3000, 1500},
    {"verify,conservative,workers=2,nursery=128K", 3000, 1500},
};

Statistics run_seed(std::uint64_t seed) {
  const Setting& setting = settings[static_cast<unsigned>(seed % settings.size())];
  Graph graph;
  Runtime runtime{setting.options};
  if (seed / settings.size() % 2 == 0) {
    pass_over_warnings(runtime.heap);
  } else {
    pass_over_warnings(thk_heap_of(&runtime.mutator.registers()));
  }
  RandomMutator{runtime.mutator, graph, Choices{seed}, setting.scale}.run(setting.steps);
  require_empty(runtime.mutator);
  Statistics statistics = runtime.statistics();
  statistics.collection_time = statistics.longest_pause = {};
  return statistics;
}

/// THUNKERY_SEED=N runs only that seed.
std::vector<std::uint64_t> seeds() {
  const char* chosen = std::getenv("THUNKERY_SEED");  // NOLINT(concurrency-mt-unsafe)
  if (chosen != nullptr) return {std::stoull(chosen)};
  std::vector<std::uint64_t> all((is_emulated ? 1 : 2) * settings.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

class ModelTest : public testing::TestWithParam<std::uint64_t> {};

TEST_P(ModelTest, TheHeapMatchesTheModelAfterEveryCollection) {
  std::cout << "replay with THUNKERY_SEED=" << GetParam() << std::endl;
  const Statistics statistics = run_seed(GetParam());
  EXPECT_GT(statistics.collections(), 0U);
  EXPECT_GT(statistics.copied_bytes, 0U);
  EXPECT_GT(statistics.ephemerons_examined, 0U);
}

INSTANTIATE_TEST_SUITE_P(Seed, ModelTest, testing::ValuesIn(seeds()));

class ThreadedModelTest : public testing::TestWithParam<Setting> {};

TEST_P(ThreadedModelTest, EightMutatorsEachMatchTheirModel) {
  const std::uint64_t seed = seeds().back();
  std::array<Graph, 8> graphs;
  Runtime runtime{GetParam().options};
  pass_over_warnings(runtime.heap);
  const Handle exchange{runtime.heap, make_array(runtime.mutator, 8)};
  on_threads(runtime.mutator, graphs.size(), [&](Mutator& mutator, int index) {
    const auto own = static_cast<std::size_t>(index);
    RandomMutator random{mutator, graphs[own], Choices{seed * graphs.size() + own},
                         GetParam().scale, &exchange};
    EXPECT_NO_THROW(random.run(GetParam().steps));
  });
  EXPECT_GT(runtime.statistics().collections(), 10U);
  EXPECT_EQ(runtime.violations(), "");
}

INSTANTIATE_TEST_SUITE_P(Seed, ThreadedModelTest,
                         testing::Values(Setting{"workers=3,nursery=512K", 3000, 1000},
                                         Setting{"verify,conservative,nursery=512K", 1000, 400},
                                         Setting{"verify,workers=1,stress=100", 100, 400}),
                         [](const auto& run) { return std::to_string(run.index); });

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
