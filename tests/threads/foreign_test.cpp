#include <cstdlib>
#include <stdexcept>

#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

class ForeignTest : public HeapTest {};

TEST_F(ForeignTest, AThreadThatIsOutsideHoldsUpNoCollectionAndFindsItsValuesMoved) {
  List kept = cons(1);
  const Value before = kept;
  const Root rooted{mutator, kept};
  const int result = foreign_call(keeping(mutator, kept), [&] {
    std::jthread{[&] {
      Mutator other{heap};
      collect(other);
    }}.join();
    return 5;
  });
  EXPECT_EQ(result, 5);
  EXPECT_NE(kept, before);
  EXPECT_EQ(kept, rooted.get());
  EXPECT_EQ(cons(2, kept)->tail->head, 1);
}

TEST_F(ForeignTest, ARequestDuringACallIsServedAtTheFirstCheckAfterIt) {
  int served = 0;
  mutator.set_interrupt_handler([&](Mutator& /*mutator*/) { ++served; });
  foreign_call(mutator, [&] { mutator.interrupt(); });
  EXPECT_EQ(served, 0);
  poll(mutator);
  EXPECT_EQ(served, 1);
}

TEST_F(ForeignTest, AnExceptionComesBackIn) {
  EXPECT_THROW(foreign_call(mutator, [] { throw std::range_error{"outside"}; }), std::range_error);
  EXPECT_TRUE(detail::is_inside(mutator));
}

TEST_F(ForeignTest, CallbacksNestAndUseTheThreadsOwnMutator) {
  const Root list{mutator, cons(1)};
  foreign_call(mutator, [&] {
    const Callback callback{heap};
    EXPECT_EQ(&callback.mutator(), &mutator);
    foreign_call(mutator, [&] {
      const Callback inner{mutator};
      major();
      const Callback needless{mutator};
    });
    EXPECT_EQ(list->head, 1);
  });
  EXPECT_TRUE(detail::is_inside(mutator));
}

TEST_F(ForeignTest, CallbacksComeFromThreadsThatTheHeapHasNeverSeen) {
  const Handle total{heap, make<Cell>(mutator, List{})};
  std::atomic<int> finished = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread{[&] {
      for (int i = 0; i < 50; ++i) {
        const Callback callback{heap};
        Mutator& own = callback.mutator();
        const List link = make<Cons>(own, 1, List{});
        Value rest = load(total->value);
        do {
          store(own, link, &Cons::tail, rest.as<Cons>());
        } while (!compare_and_swap(own, total.get(), &Cell::value, rest, link));
      }
      ++finished;
    }};
  }
  while (finished < 4) allocate_garbage(10 * kib);
  EXPECT_EQ(sum(total->value.as<Cons>()), 200);
}

TEST_F(ForeignTest, AnyThreadMayEndARootOrAskForStatisticsOrAVerification) {
  std::vector<Pin<List>> pins;
  std::vector<StablePointer> pointers;
  for (int i = 0; i < 200; ++i) {
    pins.emplace_back(heap, cons(i));
    pointers.emplace_back(heap, cons(i));
  }
  std::atomic<bool> finished = false;
  const std::jthread stranger{[&] {
    for (; !pins.empty(); pins.pop_back()) {
      pointers[pins.size() - 1].free();
      EXPECT_GT(statistics().footprint_bytes, 0U);
      if (pins.size() % 20 == 0) {
        EXPECT_EQ(violations(), "");
      }
    }
    finished = true;
  }};
  while (!finished) minor();
}

/// THUNKERY_REQUESTS=N makes it a longer run.
TEST(Requests, NoneIsLostOrInventedWhileTheMutatorAllocatesCollectsAndCallsOut) {
  const char* chosen = std::getenv("THUNKERY_REQUESTS");  // NOLINT(concurrency-mt-unsafe)
  const std::uint64_t requests = chosen != nullptr ? std::stoull(chosen) : 3000;
  Runtime runtime{"nursery=64K"};
  Mutator& mutator = runtime.mutator;
  std::atomic<std::uint64_t> made = 0;
  std::atomic<std::uint64_t> served = 0;
  mutator.set_interrupt_handler([&](Mutator& /*mutator*/) {
    ++served;
    served.notify_one();
  });
  const std::jthread requester{[&] {
    for (std::uint64_t i = 0; i < requests; ++i) {
      mutator.interrupt();
      ++made;
      for (int spins = 0; spins < 20'000 && served == i; ++spins) continue;
      served.wait(i);
    }
  }};

  std::uint64_t late = 0;
  std::minstd_rand random;
  while (served < requests) {
    // A few of these fill a block, so the limit is being restored all the time.
    make_raw_array<char>(mutator, random() % 16'000);
    if (random() % 2 == 0) foreign_call(mutator, [&] { random.discard(random() % 8); });
    const std::uint64_t due = made;
    poll(mutator);
    if (served >= due) continue;
    ++late;
    mutator.interrupt();
  }
  poll(mutator);
  EXPECT_EQ(late, 0U);
  EXPECT_EQ(served, requests);
  EXPECT_GT(runtime.statistics().collections(), requests / 100);
}

}  // namespace
}  // namespace thunkery::test
