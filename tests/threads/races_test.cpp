// Requests and waits that meet at an awkward moment.
#include <atomic>
#include <thread>

#include "gc/memory/chunk_map.hpp"
#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

class RaceTest : public LazyHeapTest {
 protected:
  void count_preemptions() {
    mutator.set_poll_handler([this](Mutator& /*mutator*/, Ref<Stack> interrupted) {
      ++preemptions;
      return interrupted;
    });
  }
  /// Runs each as a step of its own.
  void take_steps(const std::vector<std::function<void()>>& steps) {
    run(mutator, [&] {
      for (std::size_t i = steps.size(); i-- > 0;) {
        push_then([&, i](Value /*returned*/, Value /*held*/) { return steps[i](), give({}); });
      }
      return give({});
    });
  }

  int preemptions = 0;
};

/// A thunk for whichever thread forces it.
struct Scripted : Thunk {
  std::function<Step(Mutator&)>* script;
  Step compute(Mutator& mutator) const { return (*script)(mutator); }
  static Code entry;
};
THUNKERY_THUNK(Scripted)

struct Evaluate : Function<1> {
  static Step call(Mutator& mutator, Value value) { return evaluate(mutator, value); }
  static Code entry;
};
THUNKERY_FUNCTION(Evaluate)

TEST_F(RaceTest, APreemptionInTheLastStepOfARunIsServedOnce) {
  count_preemptions();
  take_steps({[&] { mutator.preempt(), poll(mutator); }});
  for (int i = 0; i < 3; ++i) take_steps({[] {}, [&] { poll(mutator); }, [] {}});
  EXPECT_EQ(preemptions, 1);
}

TEST_F(RaceTest, AnEventThatIsSeenTwiceInOneStepIsServedOnce) {
  count_preemptions();
  mutator.set_poll_frequency(4096);
  mutator.set_poll_event();
  const auto pass_two_intervals = [&] {
    for (int i = 0; i < 6; ++i) make_raw_array<char>(interruptible(mutator), 1000);
    allocate_garbage(6000);
  };
  take_steps({pass_two_intervals, [&] { poll(mutator); }, [] {}, [] {}});
  EXPECT_EQ(preemptions, 1);
}

TEST_F(RaceTest, ADeferredExceptionDoesNotSwallowAPreemption) {
  count_preemptions();
  mutator.set_interrupt_handler([](Mutator& own) { throw Raised{own, integer(1)}; });
  const Root thunk{mutator, stepping([&](Value /*held*/) {
                     mutator.preempt(), poll(mutator);
                     mutator.interrupt(), poll(mutator);
                     return give({});
                   })};
  run(mutator, [&] {
    push_catch([&](Value raised, Value /*held*/) { return give(raised); });
    return evaluate(mutator, thunk);
  });
  EXPECT_EQ(preemptions, 1);
}

/// Two threads: this one forces `outer`, which needs `inner`, which the other has begun.
class RingTest : public RaceTest {
 protected:
  void wait_for(Mutator& own, int wanted) {
    await(own, [&] { return phase >= wanted; });
  }
  Int force_outer_beside(const std::function<void(Mutator&)>& other_thread) {
    std::jthread other{[&] {
      Mutator own{heap};
      other_thread(own);
    }};
    wait_for(mutator, 1);
    const Int result = force_integer(outer);
    foreign_call(mutator, [&] { other.join(); });
    return result;
  }

  std::atomic<int> phase = 0;
  std::function<Step(Mutator&)> inner_script;
  std::function<Step(Mutator&)> outer_script = [&](Mutator& own) {
    phase = 2;
    // So that the other thread is most often the first to wait. Either order must pass.
    foreign_call(own, [] { std::this_thread::sleep_for(std::chrono::milliseconds{20}); });
    push_handler(own, make<Evaluate>(own));  // so that `outer` is not merely `inner`
    return evaluate(own, inner);
  };
  Handle<> inner{heap, make<Scripted>(mutator, &inner_script)};
  Handle<> outer{heap, make<Scripted>(mutator, &outer_script)};
};

TEST_F(RingTest, WaitsThroughAnAbandonedStackAreNoLoop) {
  inner_script = [](Mutator& own) { return yield(own, Value{}); };
  const auto abandon_then_wait = [&](Mutator& own) {
    const Ref<Stack> stack = make_stack(own, make<Evaluate>(own));
    resume(own, stack, inner);
    phase = 1;
    wait_for(own, 2);
    EXPECT_EQ(force(own, outer), integer(0));
  };
  EXPECT_EQ(force_outer_beside(abandon_then_wait), 0);
}

TEST_F(RingTest, WaitsThroughAHandlerEndInTheHandler) {
  inner_script = [&](Mutator& own) {
    phase = 1;
    wait_for(own, 2);
    own.interrupt(), poll(own);
    return return_value(own, integer(42));
  };
  const auto force_in_a_handler = [&](Mutator& own) {
    own.set_interrupt_handler(
        [&](Mutator& self) { EXPECT_THROW(force(self, outer), DeadlockError); });
    EXPECT_EQ(force(own, inner), integer(42));
  };
  EXPECT_EQ(force_outer_beside(force_in_a_handler), 42);
}

TEST_F(RingTest, ANewMutatorIsNotTakenForOneThatHasDetached) {
  inner_script = [](Mutator& own) { return suspend(own, Value{}); };
  const Handle stack{heap, make_stack(mutator, make<Evaluate>(mutator))};
  std::jthread other{[&] {
    for (const bool is_first : {true, false}) {
      Mutator own{heap};
      if (is_first) resume(own, stack, inner);
      if (!is_first) phase = 1, wait_for(own, 2);
    }
  }};
  wait_for(mutator, 1);
  EXPECT_THROW(force(mutator, inner), DeadlockError);
  phase = 2;
  foreign_call(mutator, [&] { other.join(); });
}

TEST_F(RaceTest, ABlackholeThatWasJustReadStaysOneWhenItsThreadDetaches) {
  Value blackhole;
  on_threads(mutator, 1, [&](Mutator& own, int /*index*/) {
    blackhole = Value::from_bits(own.registers().blackhole);
  });
  const std::uint64_t footprint = statistics().footprint_bytes;
  for (int i = 0; i < 100; ++i) {
    on_threads(mutator, 3, [](Mutator& /*own*/, int /*index*/) {});
    ASSERT_TRUE(detail::is_blackhole(blackhole));
  }
  EXPECT_EQ(statistics().footprint_bytes, footprint);
  minor();
  EXPECT_FALSE(detail::is_blackhole(blackhole));
}

}  // namespace
}  // namespace thunkery::test
