#include <algorithm>
#include <deque>
#include <stdexcept>

#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

/// Adds `left` down to 1 to the list that it is given, with an interruptible check for each.
struct Work : Frame {
  Int left;
  std::vector<Int>* log;
  Int name;
  static Code entry;
};

THUNKERY_ENTRY(Work, mutator, list) {
  const auto [left, log, name] = pop<Work>(mutator);
  if (left == 0) return return_value(mutator, list);
  if (log->empty() || log->back() != name) log->push_back(name);
  list = make<Cons>(interruptible(mutator), left, list.as<Cons>());
  push<Work>(keeping(mutator, list), left - 1, log, name);
  return return_value(mutator, list);
}

class PollTest : public LazyTest {
 protected:
  void count_runs() {
    mutator.set_poll_handler([this](Mutator& /*mutator*/, Ref<Stack> interrupted) {
      ++runs;
      return interrupted;
    });
  }
  void allocate(std::size_t bytes) {
    for (Int i = 0; i < cells_in(bytes); ++i) make<Cons>(interruptible(mutator), i, List{});
  }
  Step work(Int count, Int name = 0) {
    push<Work>(mutator, count, &log, name);
    return give(List{});
  }

  int runs = 0;
  std::vector<Int> log;
};
THUNKERY_PLAIN_AND_STRESSED(PollTest);

TEST_P(PollTest, TheHandlerAndTheFrequencyCanBeSetQueriedAndRemoved) {
  EXPECT_FALSE(mutator.poll_handler());
  EXPECT_EQ(mutator.poll_frequency(), std::nullopt);
  count_runs();
  mutator.set_poll_frequency(4096);
  mutator.poll_handler()(mutator, {});
  EXPECT_EQ(runs, 1);
  for (const std::int64_t bad : {0, -1}) {
    EXPECT_THAT([&] { mutator.set_poll_frequency(bad); },
                throws<std::invalid_argument>("positive number of bytes"));
  }
  EXPECT_EQ(mutator.poll_frequency(), 4096);
  mutator.set_poll_handler({});
  EXPECT_FALSE(mutator.poll_handler());
}

TEST_P(PollTest, TheEventIsLookedAtOnlyAsOftenAsTheFrequencySays) {
  count_runs();
  mutator.set_poll_event();
  allocate(10 * kib);
  EXPECT_EQ(runs, 0);

  mutator.set_poll_frequency(1200);
  allocate(1200 - cons_bytes);
  EXPECT_EQ(runs, 0);
  allocate(2 * cons_bytes);
  EXPECT_EQ(runs, 1);
  EXPECT_FALSE(mutator.poll_event());
  allocate(10 * kib);
  EXPECT_EQ(runs, 1);
}

TEST_P(PollTest, LargeAndPinnedClosuresCountTowardsIt) {
  count_runs();
  mutator.set_poll_frequency(1000);
  for (const auto& [length, placement] :
       {std::pair{100'000U, Placement::movable}, std::pair{1000U, Placement::pinned}}) {
    mutator.set_poll_event();
    make_raw_array<char>(mutator, length, placement);
    poll(mutator);
  }
  EXPECT_EQ(runs, 2);
}

TEST_P(PollTest, AnEventWaitsForAHandler) {
  mutator.set_poll_frequency(100);
  std::jthread{[&] { mutator.set_poll_event(); }}.join();
  allocate(kib);
  count_runs();
  allocate(kib);
  EXPECT_EQ(runs, 1);
}

TEST_P(PollTest, ThereIsNoPollingInTheHandlerAndAnEventDuringItIsKept) {
  bool is_running = false;
  mutator.set_poll_frequency(1200);
  mutator.set_poll_handler([&](Mutator& self, Ref<Stack> interrupted) {
    const Root kept{self, interrupted};
    EXPECT_FALSE(std::exchange(is_running, true));
    ++runs;
    self.set_poll_event();
    run(self, [&] { return work(cells_in(3 * kib)); });
    is_running = false;
    return kept.get();
  });
  mutator.set_poll_event();
  allocate(5 * 1200 + 600);
  EXPECT_EQ(runs, 5);
  EXPECT_TRUE(mutator.poll_event());
}

TEST_P(PollTest, AFewLinesMakeASchedulerOfGreenThreads) {
  std::deque<Handle<Ref<Stack>>> ready;
  const auto next = [&] {
    const Ref<Stack> first = ready.front();
    ready.pop_front();
    return first;
  };
  mutator.set_poll_handler([&](Mutator& self, Ref<Stack> interrupted) {
    self.set_poll_event();
    ready.emplace_back(heap, interrupted);
    return next();
  });
  mutator.set_poll_frequency(10 * cons_bytes);
  mutator.set_poll_event();

  std::int64_t total = 0;
  int finished = 0;
  for (Int name = 1; name <= 3; ++name) {
    ready.emplace_back(heap, stack([&, name](Value /*start*/) {
                         push_then([&](Value list, Value /*held*/) {
                           total += sum(list.as<Cons>());
                           ++finished;
                           return switch_to(mutator, next(), Value{});
                         });
                         return work(100, name);
                       }));
  }
  // The program's own stack takes its turn too, from plain C++.
  while (finished < 3) allocate(kib);
  EXPECT_EQ(total, 3 * sum_to(100));
  ASSERT_GT(log.size(), 20U);
  EXPECT_THAT(std::vector(log.begin(), log.begin() + 6), testing::ElementsAre(1, 2, 3, 1, 2, 3));
}

TEST_P(PollTest, TheInterruptedStackIsSuspendedAndItsThunksAreNotDisturbed) {
  mutator.set_poll_handler([&](Mutator& self, Ref<Stack> interrupted) {
    EXPECT_EQ(status(interrupted), StackStatus::suspended);
    collect(keeping(self, interrupted));
    ++runs;
    return interrupted;
  });
  const Root thunk{
      mutator,
      successors(3,
                 stepping(
                     [&](Value held) {
                       mutator.preempt();
                       poll(keeping(mutator, held));
                       EXPECT_EQ(runs, 0);
                       return evaluate(mutator, held);
                     },
                     make_selector(mutator, delay(make<Pair>(mutator, integer(4), Value{})), 0)))};
  const Ref<Stack> green = stack([&](Value value) { return evaluate(mutator, value); });
  EXPECT_EQ(resume(mutator, green, thunk), integer(7));
  EXPECT_EQ(runs, 1);
}

TEST_P(PollTest, ItWaitsForADeeperNativeCallToReturn) {
  count_runs();
  run(mutator, [&] {
    mutator.preempt();
    run(mutator, [&] { return work(20); });
    EXPECT_EQ(runs, 0);
    return give(Value{});
  });
  EXPECT_EQ(runs, 1);
}

TEST_P(PollTest, WhatItThrowsIsRaisedAsynchronouslyInTheInterruptedStack) {
  mutator.set_poll_handler([](Mutator& self, Ref<Stack> /*interrupted*/) -> Ref<Stack> {
    throw Raised{self, integer(1)};
  });
  const Root thunk{mutator, stepping([&](Value /*held*/) {
                     mutator.preempt();
                     return work(10);
                   })};
  const Ref<Stack> green = stack([&](Value /*start*/) {
    push_catch([&](Value raised, Value /*held*/) { return give(raised); });
    return evaluate(mutator, thunk);
  });
  EXPECT_EQ(resume(mutator, green, Value{}), integer(1));
  EXPECT_EQ(sum(force(mutator, thunk).as<Cons>()), 55);

  mutator.set_poll_handler(
      [](Mutator& /*mutator*/, Ref<Stack> /*interrupted*/) { return Ref<Stack>{}; });
  mutator.preempt();
  EXPECT_THAT([&] { poll(mutator); }, throws<std::invalid_argument>("no stack"));
}

TEST_P(PollTest, NothingRunsInAMaskedSectionUntilTheOutermostEnds) {
  count_runs();
  mutator.set_interrupt_handler([&](Mutator& /*mutator*/) { ++runs; });
  mutator.set_collection_handler([&](Mutator& self, std::uint64_t /*count*/) {
    self.set_collection_handler({});
    ++runs;
  });
  {
    const Masked outer{mutator};
    {
      const Masked inner{mutator};
      mutator.interrupt();
      mutator.preempt();
      collect(interruptible(mutator));
    }
    poll(mutator);
    EXPECT_NE(mutator.registers().limit.load(), 0U);
    EXPECT_EQ(runs, 0);
  }
  poll(mutator);
  EXPECT_EQ(runs, 3);
}

TEST_P(PollTest, AMaskThatBeginsAfterTheCheckStillHoldsOffPreemption) {
  count_runs();
  run(mutator, [&] {
    mutator.preempt();
    poll(mutator);
    mutator.mask();
    return work(10);
  });
  EXPECT_EQ(runs, 0);
  mutator.unmask();
  poll(mutator);
  EXPECT_EQ(runs, 1);
}

TEST(CollectionNotice, ComesAtTheNextCheckWithTheCount) {
  Runtime runtime;
  std::vector<std::uint64_t> counts;
  runtime.minor();
  runtime.mutator.set_collection_handler(
      [&](Mutator& /*mutator*/, std::uint64_t count) { counts.push_back(count); });
  poll(runtime.mutator);
  runtime.make_all_old();
  poll(runtime.mutator);
  on_threads(runtime.mutator, 1, [](Mutator& other, int /*index*/) { collect(other); });
  poll(runtime.mutator);
  poll(runtime.mutator);
  EXPECT_THAT(counts, testing::ElementsAre(2, 1));
}

TEST(MaskDeathTest, AnUnmaskWithNoMaskSaysSo) {
  Runtime runtime;
  EXPECT_DEATH(runtime.mutator.unmask(), "no mask");
}

}  // namespace
}  // namespace thunkery::test
