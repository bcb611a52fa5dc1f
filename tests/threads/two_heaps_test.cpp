// Threads that are inside two heaps at once.
#include <array>
#include <atomic>
#include <barrier>
#include <thread>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

/// Runs `body(first, second)` on two threads. Each has a mutator on both heaps, and `first` is
/// on a different heap for each.
void on_two_threads(std::array<Heap, 2>& heaps,
                    const std::function<void(Mutator&, Mutator&)>& body) {
  std::barrier attached{2};
  const auto thread = [&](std::size_t index) {
    Mutator first{heaps.at(index)};
    attached.arrive_and_wait();
    // Each now waits for the other to stop, in a heap that the other is not stopping in.
    Mutator second{heaps.at(1 - index)};
    {
      const ForeignCall outside_one{first};
      const ForeignCall outside_both{second};
      attached.arrive_and_wait();
    }
    // Or one could finish its work while the other is still outside.
    attached.arrive_and_wait();
    body(first, second);
  };
  const std::jthread one{thread, 0};
  const std::jthread other{thread, 1};
}

std::array<Heap, 2> two_heaps(const char* options) {
  return {Heap{options_from(options)}, Heap{options_from(options)}};
}

TEST(TwoHeapsMutators, BothFinishAndASafePointInOneMovesNothingInTheOther) {
  auto heaps = two_heaps("verify");
  on_two_threads(heaps, [](Mutator& first, Mutator& second) {
    for (int round = 0; round < 10; ++round) {
      for (const auto& [held_in, busy] : {std::pair{&first, &second}, std::pair{&second, &first}}) {
        // It is in no root, which is right as long as its own heap is given no safe point.
        const List unrooted = range(*held_in, 1, 100);
        for (Int i = 0; i < cells_in(12 * mib); ++i) make<Cons>(*busy, i, List{});
        ASSERT_EQ(sum(unrooted), sum_to(100));
      }
    }
  });
  EXPECT_GT(heaps[0].statistics().collections() + heaps[1].statistics().collections(), 0U);
}

TEST(TwoHeapsMutators, UsedInTurnTheyAreBothCollected) {
  auto heaps = two_heaps("max-heap=16M");
  on_two_threads(heaps, [](Mutator& first, Mutator& second) {
    Root<List> one{first};
    Root<List> other{second};
    for (Int i = 0; i < cells_in(100 * mib); ++i) {
      one = make<Cons>(first, 1, i % 1000 == 0 ? List{} : one.get());
      other = make<Cons>(second, 1, i % 1000 == 0 ? List{} : other.get());
      if (i % 500'000 == 0) collect(first);
    }
    EXPECT_EQ(sum(one), sum(other));
  });
}

TEST(TwoHeapsMutators, IfNeitherCanEverBeStoppedOneGetsANamedErrorAtItsLimit) {
  auto heaps = two_heaps("max-heap=8M");
  std::atomic<int> errors = 0;
  on_two_threads(heaps, [&](Mutator& first, Mutator& /*second*/) {
    try {
      for (Int i = 0; i < cells_in(64 * mib); ++i) make<Cons>(first, i, List{});
    } catch (const HeapExhausted& error) {
      EXPECT_THAT(error.what(), HasSubstr("is waiting in a second one"));
      ++errors;
    }
  });
  EXPECT_EQ(errors, 1);
}

}  // namespace
}  // namespace thunkery::test
