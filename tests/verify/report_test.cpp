#include <nlohmann/json.hpp>

#include "tests/support/files.hpp"
#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

using testing::Contains;
using testing::ElementsAre;

struct Leaf : Thunk {
  Value held;
  [[nodiscard]] Value compute(Mutator& /*mutator*/) const { return held; }
  static Code entry;
};
THUNKERY_THUNK(Leaf)

[[gnu::noinline]] Value allocate_the_victim(Mutator& mutator) {
  Value victim = make<Leaf>(mutator, integer(7));
  asm volatile("" : "+m"(victim));
  return victim;
}

/// Returns what the handler is given when a closure two links from a named root is corrupt.
[[gnu::noinline]] Violation corrupt_and_collect(Runtime& runtime, int collections_before) {
  std::array<Value, 2> globals;
  const ExternalRoots roots{runtime.heap, "the \"globals\"", globals};
  globals[1] =
      make_array(runtime.mutator, 3,
                 make<Pair>(runtime.mutator, Value{}, allocate_the_victim(runtime.mutator)));
  for (int i = 0; i < collections_before; ++i) runtime.minor();
  Value& slot = field(field(globals[1], 0), 1).closure()->fields()[1];
  slot = Value::from_bits(0x122a8);
  set_violation_handler(runtime.heap,
                        [](std::span<const Violation> found) { throw Violation{found[0]}; });
  try {
    runtime.minor();
  } catch (const Violation& violation) {
    return violation;
  }
  return {};
}

TEST(Report, SaysWhatWhereHowItIsReachedAndWhen) {
  Runtime runtime;
  const Violation found = corrupt_and_collect(runtime, 2);
  EXPECT_EQ(found.invariant, Invariant::wild_pointer);
  EXPECT_EQ(found.slot, found.closure + 2 * word_size);
  EXPECT_THAT(found.decoded, AllOf(HasSubstr("tag 0 to 0x122a8"), HasSubstr("no heap")));
  EXPECT_EQ(found.contents, "Leaf{unevaluated, <invalid 0x122a8>}");
  EXPECT_THAT(found.path, ElementsAre(R"(root 1 of "the \"globals\"")", HasSubstr("of Array"),
                                      HasSubstr("field 1 of Pair")));
  EXPECT_EQ(found.collection, 3U);
  EXPECT_EQ(found.origin, Violation::Origin::mutator);
  EXPECT_THAT(found.backtrace, Contains(HasSubstr(symbol("corrupt_and_collect"))));
  EXPECT_THAT(found.backtrace[0], HasSubstr(symbol("thunkery::")));
  EXPECT_TRUE(found.allocation_backtrace.empty());
  if (tables_next_to_code) {
    EXPECT_THAT(found.info_symbol + found.info_object, HasSubstr(symbol("Leaf::entry")));
    EXPECT_THAT(found.info_object, HasSubstr("thunkery-tests"));
  }
}

TEST(Report, HasTheSameFactsAsTextAndAsJson) {
  Runtime runtime;
  Violation found = corrupt_and_collect(runtime, 0);
  EXPECT_THAT(to_string(found),
              AllOf(HasSubstr("heap corruption: wild-pointer"), HasSubstr(found.contents),
                    HasSubstr(found.path[2]), HasSubstr(found.backtrace[1]),
                    HasSubstr(likely_cause(found.invariant))));
  found.place += "\xff\n";
  const auto json = nlohmann::json::parse(to_json(found));
  EXPECT_EQ(json["invariant"], "wild-pointer");
  EXPECT_EQ(json["word"], "0x122a8");
  EXPECT_EQ(json["collection"], 1);
  EXPECT_EQ(json["origin"], "mutator");
  EXPECT_EQ(json["path"], found.path);
  EXPECT_EQ(json["backtrace"], found.backtrace);
}

TEST(Report, TrackingGivesTheAllocationsBacktraceHoweverOftenItHasMoved) {
  for (const int collections : {0, 1, 3}) {
    Runtime runtime{"verify,track-allocations"};
    runtime.allocate_garbage(10 * kib);
    EXPECT_THAT(corrupt_and_collect(runtime, collections).allocation_backtrace,
                Contains(HasSubstr(symbol("allocate_the_victim"))));
  }
}

[[gnu::noinline]] Value reserve_more_than_is_used(Mutator& mutator) {
  auto room = reserve<Cell, Cell, Cell>(mutator);
  return room.make<Cell>(room.make<Cell>(Value{}));
}

TEST(Report, TrackingTellsTheClosuresOfOneCheckFromTheNext) {
  Runtime runtime{"track-allocations"};
  const Root second{runtime.mutator, reserve_more_than_is_used(runtime.mutator)};
  const Root after{runtime.mutator, allocate_the_victim(runtime.mutator)};
  runtime.major();
  second.get().closure()->fields()[0] = after.get().closure()->fields()[1] = Value::from_bits(0);
  const std::vector<Violation> found = verify(runtime.heap);
  ASSERT_EQ(found.size(), 2U);
  for (const Violation& violation : found) {
    const bool is_reserved = violation.closure == second.get().address();
    EXPECT_THAT(violation.allocation_backtrace,
                Contains(HasSubstr(symbol(is_reserved ? "reserve_more" : "allocate_the_victim"))));
  }
}

TEST(Report, EveryInvariantIsInTheManualUnderItsName) {
  const std::string manual = read_file(THUNKERY_SOURCE_DIR "/docs/verifier.md");
  for (unsigned i = 0; i <= static_cast<unsigned>(Invariant::block_accounting); ++i) {
    EXPECT_THAT(manual, HasSubstr("| `" + std::string{name(static_cast<Invariant>(i))} + "`"));
  }
}

}  // namespace
}  // namespace thunkery::test
