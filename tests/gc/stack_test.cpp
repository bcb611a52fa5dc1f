#include <functional>
#include <stdexcept>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

/// Conses its own head, which it holds in a box, onto what is returned to it.
struct Push : Frame {
  double weight;
  List boxed_head;
  static Code entry;
};

THUNKERY_ENTRY(Push, mutator, rest) {
  const auto [weight, boxed_head] = pop<Push>(mutator);
  // Ends after the return step is made, which must still go to the frame below.
  const Root tail{mutator, rest.as<Cons>()};
  return return_value(mutator,
                      make<Cons>(mutator, boxed_head->head * static_cast<Int>(weight), tail));
}

/// Builds 1..depth by recursion, allocating `garbage` cells at each level on the way down.
List build_by_frames(Mutator& mutator, Int depth, Int garbage = 0) {
  return run(mutator,
             [&] {
               for (Int i = 1; i <= depth; ++i) {
                 range(mutator, 1, garbage);
                 push<Push>(mutator, 1.0, make<Cons>(mutator, i, List{}));
               }
               return return_value(mutator, List{});
             })
      .as<Cons>();
}

/// Calls `innermost` under `depth` roots, and checks each of them afterwards.
void under_roots(Runtime& runtime, Int depth, const std::function<void()>& innermost) {
  if (depth == 0) return innermost();
  const Root mine{runtime.mutator, runtime.cons(depth)};
  under_roots(runtime, depth - 1, innermost);
  ASSERT_EQ(mine->head, depth);
}

class StackTest : public HeapTest {
 protected:
  std::uint64_t frames_scanned_by_a_minor() {
    return growth_of(&Statistics::frames_scanned, [&] { minor(); });
  }
  static constexpr std::size_t most_frames_in_a_segment = detail::block_size / (2 * word_size);
};

TEST_F(StackTest, RootsSurviveAcrossSegments) {
  under_roots(*this, 6000, [&] {
    make_all_old();
    major();
  });
  EXPECT_EQ(sum(build_by_frames(mutator, 10)), 55);
}

TEST_F(StackTest, RecursionIsBoundedOnlyByMemory) {
  EXPECT_EQ(sum(build_by_frames(mutator, 1'000'000)), sum_to(1'000'000));
  major();
  EXPECT_EQ(live_bytes(), 0U);
}

TEST(Stack, FramesKeepTheirFieldsWhenPushingCollects) {
  Runtime runtime{"verify,stress"};
  EXPECT_EQ(sum(build_by_frames(runtime.mutator, 300)), sum_to(300));
  EXPECT_EQ(runtime.statistics().collections(), 900U);
}

TEST(Stack, FramesScannedGrowInProportionToDepth) {
  const auto scanned = [](Int depth) {
    Runtime runtime{"nursery=256K"};
    EXPECT_EQ(sum(build_by_frames(runtime.mutator, depth, 8)), sum_to(depth));
    EXPECT_GT(runtime.statistics().collections(), 20U);
    return static_cast<double>(runtime.statistics().frames_scanned);
  };
  EXPECT_NEAR(scanned(200'000) / scanned(100'000), 2, 0.25);
  // Major collections scan every frame, but come ever further apart.
  EXPECT_LT(scanned(2'000'000), 6 * 2'000'000);
}

TEST_F(StackTest, ASegmentIsRescannedUntilWhatItPointsToIsOld) {
  under_roots(*this, 9000, [&] {
    EXPECT_GE(frames_scanned_by_a_minor(), 9000U);
    EXPECT_GE(frames_scanned_by_a_minor(), 9000U);
    EXPECT_LE(frames_scanned_by_a_minor(), most_frames_in_a_segment);
  });
}

TEST_F(StackTest, ACalleeCanWriteToItsCallersRoot) {
  Root<List> result{mutator};
  under_roots(*this, 9000, [&] {
    make_all_old();
    result = range(mutator, 1, 10);
    EXPECT_LE(frames_scanned_by_a_minor(), 2 * most_frames_in_a_segment);
    allocate_garbage(2 * mib);
  });
  EXPECT_EQ(sum(result), 55);
}

TEST_F(StackTest, ASegmentThatIsReturnedIntoIsScannedAgain) {
  under_roots(*this, 100, [&] {
    under_roots(*this, 9000, [&] { make_all_old(); });
    under_roots(*this, 9000, [&] { minor(); });
  });
  EXPECT_EQ(statistics().minor_collections, 3U);
}

/// Pushes its next frame while a root of its own is still in scope.
struct Again : Frame {
  Int left;
  static Code entry;
};

THUNKERY_ENTRY(Again, mutator, list) {
  const auto [left] = pop<Again>(mutator);
  const Root rooted{mutator, list.as<Cons>()};
  if (left > 1) push<Again>(mutator, left - 1);
  return return_value(mutator, make<Cons>(mutator, left, rooted));
}

TEST_F(StackTest, AFrameMayBePushedInTheScopeOfARoot) {
  const Value list = run(mutator, [&] {
    push<Again>(mutator, 50'000);
    return return_value(mutator, List{});
  });
  EXPECT_EQ(sum(list.as<Cons>()), sum_to(50'000));
}

struct Nest : Frame {
  Int depth;
  static Code entry;
};

THUNKERY_ENTRY(Nest, mutator, value) {
  const auto [depth] = pop<Nest>(mutator);
  if (depth < 0) throw std::runtime_error{"raised"};
  return return_value(mutator, build_by_frames(mutator, depth));
}

TEST_F(StackTest, EntryCodeMayRunTheTrampolineAgain) {
  const Value list = run(mutator, [&] {
    push<Push>(mutator, 2.0, cons(50));
    push<Nest>(mutator, 5000);
    return return_value(mutator, Value{});
  });
  EXPECT_EQ(sum(list.as<Cons>()), 100 + sum_to(5000));
}

TEST_F(StackTest, AnExceptionDropsTheFramesOfItsRunAndNoOthers) {
  const Root outer{mutator, cons(7)};
  const Address before = mutator.registers().sp;
  const auto raise = [&] {
    for (int i = 0; i < 10'000; ++i) push<Push>(mutator, 1.0, cons(i));
    push<Nest>(mutator, -1);
    return return_value(mutator, Value{});
  };
  EXPECT_THROW(run(mutator, raise), std::runtime_error);
  EXPECT_EQ(mutator.registers().sp, before);
  major();
  EXPECT_EQ(outer->head, 7);
  EXPECT_EQ(live_bytes(), cons_bytes);
}

TEST(Stack, RunawayRecursionReachesMaxHeapAndCanBeCaught) {
  Runtime runtime{"verify,max-heap=8M"};
  EXPECT_THROW(build_by_frames(runtime.mutator, max_integer), HeapExhausted);
  EXPECT_EQ(sum(build_by_frames(runtime.mutator, 50'000)), sum_to(50'000));
}

TEST(Stack, GrowingItCollectsGarbageRatherThanFailing) {
  Runtime runtime{"verify,max-heap=16M"};
  range(runtime.mutator, 1, cells_in(11 * mib));
  const Value result = run(runtime.mutator, [&] {
    for (std::size_t i = 0; i < 11 * mib / (2 * word_size); ++i) push<Nest>(runtime.mutator, 0);
    return return_value(runtime.mutator, Value{});
  });
  EXPECT_EQ(result, List{});
}

TEST_F(StackTest, PopFindsItsFrameWhereverASegmentEnds) {
  run(mutator, [&] {
    for (Int depth = 0; depth < 600; ++depth) {
      push<Nest>(mutator, 0);
      push<Nest>(mutator, depth);
      static_cast<void>(Root{mutator, Value{}});
      EXPECT_EQ(pop<Nest>(mutator).depth, depth);
    }
    for (Int depth = 0; depth < 600; ++depth) EXPECT_EQ(pop<Nest>(mutator).depth, 0);
    return return_value(mutator, Value{});
  });
}

TEST_F(StackTest, PoppingTheWrongFrameIsRefused) {
  run(mutator, [&] {
    push<Nest>(mutator, 0);
    EXPECT_THAT([&] { pop<Again>(mutator); },
                throws<std::logic_error>("cannot pop Again, because the top frame is Nest"));
    const Root<> in_the_way{mutator};
    EXPECT_THAT([&] { pop<Nest>(mutator); }, throws<std::logic_error>("a live Root"));
    return return_value(mutator, Value{});
  });
}

}  // namespace
}  // namespace thunkery::test
