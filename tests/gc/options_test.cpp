#include <cstdlib>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

auto refused_option(const std::string& naming) {
  return ThrowsMessage<OptionError>(
      AllOf(HasSubstr(naming), HasSubstr("verify, protect, debug, track-allocations, conservative, "
                                         "stress[=N], nursery=SIZE, max-heap=SIZE, "
                                         "workers=N, stop-warning=MILLISECONDS, stats")));
}

TEST(Options, EveryOptionHasATextForm) {
  EXPECT_EQ(
      Options::parse("verify,stress=7,nursery=2M,max-heap=1G,stats"),
      (Options{
          .verify = true, .stress = 7, .nursery = 2 * mib, .max_heap = 1024 * mib, .stats = true}));
  EXPECT_EQ(Options::parse("stress").stress, 1U);
  EXPECT_EQ(Options::parse(""), Options{});
}

TEST(Options, SizesParseAsPeopleTypeThem) {
  for (const char* text :
       {"max-heap=64M", "max-heap=64m", "max-heap=64MiB", "max-heap=64MB", "max-heap = 64 MiB",
        " MAX_HEAP =64mib ", "max-heap=65536k", "max-heap=67108864", "max-heap=67108864 B",
        "max-heap=0.0625G", "max-heap=64M\r\n", "max-heap\t=\t64 m,", "max-heap=8M,max-heap=64M"}) {
    EXPECT_EQ(Options::parse(text), Options{.max_heap = 64 * mib}) << text;
  }
}

TEST(Options, CommasSpacesAndLinesAllSeparate) {
  for (const char* text :
       {"verify,nursery=1M,stats", "verify nursery=1 M stats", "Verify; nursery=1M;stats",
        "verify\r\nnursery=1M\r\nstats\r\n", "\xEF\xBB\xBFverify,nursery= 1M,stats",
        " , verify , nursery = 1048576 stats,,"}) {
    EXPECT_EQ(Options::parse(text), (Options{.verify = true, .nursery = mib, .stats = true}))
        << text;
  }
}

TEST(Options, TextCanTurnOptionsOff) {
  const Options all = Options::parse("verify, stress=on, nursery=1Mi, max-heap=1G, stats");
  EXPECT_EQ(all.with("verify=off, stress=0, stats=No, nursery=auto, max-heap=Unlimited"),
            Options{});
  const Options sampled = Options::parse("census-interval=1M profile-interval=1M stop-warning=1");
  EXPECT_EQ(sampled.with("census=off profile=off stop-warning=auto"), Options{});
  EXPECT_EQ(Options::parse("verify=ON stats=1"), (Options{.verify = true, .stats = true}));
}

TEST(Options, MistakesAreNamedWithTheValidOptions) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"verfy", "unknown option \"verfy\""},
      {"=3", "unknown option \"=\""},
      {"\x1b[2J", R"(unknown option "\x1b[2J")"},
      {"workers", "workers needs a whole number of threads"},
      {"workers=1000", "workers=1000 is out of range"},
      {"stop-warning=5s", "whole number of milliseconds"},
      {"verify=maybe", "verify is on or off, not \"maybe\""},
      {"stress=-1", "stress needs a whole number"},
      {"stress=1.5", "stress needs a whole number"},
      {"stress=", "stress needs a whole number"},
      {"stress=99999999999999999999999", "stress needs a whole number"},
      {"profile=", "profile= needs the name of a file"},
      {"log= verify", "log= needs the name of a file"},
      {"verify\xC2\xA0", R"(unknown option "verify\xc2\xa0")"},
      {"profile='a b", "the quote before \"a b\" is not closed"},
      {"profile-interval=1", "profile-interval=1 is out of range"},
      {"nursery", "nursery needs a size"},
      {"nursery=lots", "nursery needs a size such as 64M, not \"lots\""},
      {"nursery=-1M", "nursery needs a size"},
      {"nursery=1.2.3M", "nursery needs a size"},
      {"nursery=4X", "nursery needs a size"},
      {"nursery=64", "nursery=64 is out of range: it must be from 64K"},
      {"max-heap 64M", "max-heap needs a size, as in max-heap=64M"},
      {"max-heap=1M", "max-heap=1M is out of range: it must be from 4M"},
      {"max-heap=99999999999999999999T", "is out of range"},
      {"nursery=32M,max-heap=40M", "nursery=32M is more than half of max-heap=40M"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { Options::parse(mistake.first); }, refused_option(mistake.second));
  }
}

TEST(Options, TheStructIsCheckedToo) {
  EXPECT_THAT([] { const Heap heap{{.max_heap = 100}}; }, refused_option("max-heap=100 bytes"));
  EXPECT_THAT([] { const Heap heap{{.nursery = SIZE_MAX}}; }, refused_option("nursery="));
}

class EnvironmentTest : public testing::Test {
 protected:
  // NOLINTBEGIN(concurrency-mt-unsafe)
  static void set(const char* text) { setenv("THUNKERY_OPTIONS", text, 1); }
  void TearDown() override { unsetenv("THUNKERY_OPTIONS"); }
  // NOLINTEND(concurrency-mt-unsafe)
};

TEST_F(EnvironmentTest, GoesOnTopOfTheStruct) {
  set("verify, nursery=2M");
  const Heap heap{{.nursery = mib, .max_heap = 64 * mib}};
  EXPECT_EQ(heap.options(), (Options{.verify = true, .nursery = 2 * mib, .max_heap = 64 * mib}));
}

TEST_F(EnvironmentTest, IsNamedInItsErrorsAndCanBeRefused) {
  set("verify,nonsense");
  EXPECT_THAT([] { const Heap heap; },
              refused_option("in THUNKERY_OPTIONS, unknown option \"nonsense\""));
  EXPECT_FALSE(Heap{{.use_environment = false}}.options().verify);
  EXPECT_FALSE(Heap{Options::parse("use-environment=off, use-environment")}.options().verify);
}

TEST_F(EnvironmentTest, CannotTurnConservativeRootsOff) {
  set("conservative=off");
  EXPECT_TRUE(Heap{{.conservative = true}}.options().conservative);
}

TEST(Stress, CollectsAtEveryNthAllocation) {
  for (const unsigned period : {1U, 7U}) {
    Runtime runtime{"verify,stress=" + std::to_string(period)};
    EXPECT_EQ(sum(range(runtime.mutator, 1, 700)), sum_to(700));
    EXPECT_EQ(runtime.statistics().collections(), 700 / period);
    EXPECT_GT(runtime.statistics().major_collections, 0U);
  }
}

TEST(Options, APathKeepsItsCaseAndMayBeQuoted) {
  const Options options = Options::parse(
      "Census = Out/A=1.hp;profile='my, file' timeline=\"it's\" log\r\n"
      "stats-json=7 LOG_JSON=off profile-interval=4 KiB");
  EXPECT_EQ(options, (Options{.stats_json = "7",
                              .log = "-",
                              .census = "Out/A=1.hp",
                              .profile = "my, file",
                              .profile_interval = 4 * kib,
                              .timeline = "it's"}));
}

}  // namespace
}  // namespace thunkery::test
