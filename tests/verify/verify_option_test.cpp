#include <csignal>
#include <span>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

void corrupt(Runtime& runtime, Ref<Cell> cell) {
  store(runtime.mutator, cell, &Cell::value, Value::from_bits(0x122a8));
}

TEST(VerifyOptionDeathTest, PrintsAndAbortsAtTheNextCollection) {
  Runtime runtime;
  const Root cell{runtime.mutator, make<Cell>(runtime.mutator, Value{})};
  runtime.minor();
  corrupt(runtime, cell);
  EXPECT_DEATH(
      runtime.allocate_garbage(2 * mib),
      "wild-pointer.*field 0 of Cell.*0x122a8.*before collection 2, so it arose in the mutator");
}

TEST(VerifyOptionDeathTest, AbortsIfTheHandlerReturns) {
  Runtime runtime;
  set_violation_handler(runtime.heap, [](std::span<const Violation> /*found*/) {});
  corrupt(runtime, make<Cell>(runtime.mutator, Value{}));
  EXPECT_EXIT(runtime.minor(), testing::KilledBySignal(SIGABRT), "");
}

TEST(VerifyOptionDeathTest, WithStressItCatchesAnUnrootedPointer) {
  Runtime runtime{"verify,stress"};
  const auto use_after_a_safe_point = [&](std::size_t length) {
    const Value unrooted = make_array(runtime.mutator, length);
    make_array(runtime.mutator, length);
    make<Cell>(runtime.mutator, unrooted);
  };
  EXPECT_DEATH(use_after_a_safe_point(1), "stale-pointer.*use Root or keeping");
  EXPECT_DEATH(use_after_a_safe_point(100'000), "stale-pointer");
}

/// Shows nothing, except `word` on the `turn`th time that it is asked.
ExternalRoots root_that_turns_bad(Heap& heap, int turn, Word word) {
  return {heap, "fickle", [turn, word, asked = 0](RootVisitor& visit) mutable {
            Value value = ++asked == turn ? Value::from_bits(word) : Value{};
            visit(value);
          }};
}

TEST(VerifyOptionDeathTest, TheTracerChecksEachPointerBeforeItFollowsIt) {
  Runtime runtime;
  const ExternalRoots roots =
      root_that_turns_bad(runtime.heap, 2, static_cast<Word>(runtime.cons(1).bits() + word_size));
  EXPECT_DEATH(runtime.minor(), "does not look like a pointer.*during collection 1");
}

TEST(VerifyOptionDeathTest, TheHeapIsCheckedAfterACollectionToo) {
  Runtime runtime;
  const ExternalRoots roots = root_that_turns_bad(runtime.heap, 3, 0);
  EXPECT_DEATH(runtime.minor(), "after collection 1, so it arose in the collector");
}

TEST(VerifyOption, AHandlerThatThrowsAbandonsTheCollection) {
  Runtime runtime;
  set_violation_handler(runtime.heap,
                        [](std::span<const Violation> found) { throw Violation{found[0]}; });
  const Root cell{runtime.mutator, make<Cell>(runtime.mutator, Value{})};
  corrupt(runtime, cell);
  EXPECT_THROW(runtime.minor(), Violation);
  EXPECT_EQ(runtime.statistics().collections(), 0U);
  store(runtime.mutator, cell, &Cell::value, Value{});
  runtime.minor();
  EXPECT_EQ(runtime.violations(), "");
}

TEST(VerifyOption, AHandlerMayInspectTheHeap) {
  Runtime runtime;
  const Root cell{runtime.mutator, make<Cell>(runtime.mutator, Value{})};
  set_violation_handler(runtime.heap, [&](std::span<const Violation> found) {
    EXPECT_EQ(retaining_path(runtime.heap, cell), found[0].path);
    throw Violation{verify(runtime.heap).at(0)};
  });
  corrupt(runtime, cell);
  EXPECT_THROW(runtime.minor(), Violation);
}

TEST(VerifyOption, ChangesNothingAboutWhenCollectionsHappen) {
  for (const workloads::Workload& workload : std::span{workloads::all}.first(7)) {
    const auto counters = [&](const char* options) {
      Runtime runtime{options};
      workload.run(runtime.mutator, workload.name == "trees" ? 14
                                    : workload.name == "lists" || workload.name == "sieve"
                                        ? 1000
                                        : 100'000);
      EXPECT_GT(runtime.statistics().collections(), 0U);
      return Counters{runtime.statistics()};
    };
    EXPECT_EQ(counters("verify,workers=1"), counters("workers=1")) << workload.name;
  }
}

}  // namespace
}  // namespace thunkery::test
