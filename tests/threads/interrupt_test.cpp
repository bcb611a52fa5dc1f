#include <ucontext.h>

#include <atomic>
#include <csignal>
#include <functional>
#include <stdexcept>

#include "tests/support/lazy.hpp"

namespace thunkery::test {
namespace {

class PollingTest : public HeapTest {
 protected:
  PollingTest() {
    mutator.set_interrupt_handler([this](Mutator& /*mutator*/) { ++served; });
  }
  std::atomic<int> served = 0;
};

TEST_F(PollingTest, NoRequestIsInvented) {
  poll(mutator);
  for (Int i = 0; i < cells_in(3 * mib); ++i) make<Cons>(interruptible(mutator), i, List{});
  collect(interruptible(mutator));
  poll(mutator);
  EXPECT_EQ(served, 0);
}

TEST_F(PollingTest, ARequestZeroesTheLimitAndIsServedOnce) {
  cons(1);
  mutator.interrupt();
  mutator.interrupt();
  EXPECT_EQ(mutator.registers().limit.load(), 0U);
  poll(mutator);
  poll(mutator);
  EXPECT_EQ(served, 1);
  EXPECT_GT(mutator.registers().limit.load(), mutator.registers().hp);
  EXPECT_EQ(statistics().collections(), 0U);
}

TEST_F(PollingTest, APollIsDueUntilItIsServed) {
  poll(mutator);
  EXPECT_FALSE(is_poll_due(mutator));
  mutator.interrupt();
  EXPECT_TRUE(is_poll_due(mutator));
  poll(mutator);
  EXPECT_FALSE(is_poll_due(mutator));
}

TEST_F(PollingTest, EveryInterruptibleCheckServesIt) {
  int expected = 0;
  const auto expect_served_by = [&](auto check) {
    mutator.interrupt();
    check();
    EXPECT_EQ(served, ++expected);
  };
  expect_served_by([&] { make<Cons>(interruptible(mutator), 1, List{}); });
  expect_served_by([&] { make_pinned<Cons>(interruptible(mutator), 1, List{}); });
  expect_served_by([&] { make_array(interruptible(mutator), 100'000); });
  expect_served_by([&] { reserve<Cons>(interruptible(mutator)); });
  expect_served_by([&] { collect(interruptible(mutator)); });
  expect_served_by([&] {
    run(mutator, [&] {
      push<Holding>(interruptible(mutator), Value{});
      return return_value(mutator, Value{});
    });
  });
}

TEST_F(PollingTest, OtherChecksLeaveItPending) {
  mutator.interrupt();
  const Root list{mutator, range(mutator, 1, cells_in(3 * mib))};
  major();
  EXPECT_EQ(served, 0);
  make<Cons>(interruptible(mutator), 1, List{});
  EXPECT_EQ(served, 1);
  EXPECT_EQ(sum(list), sum_to(cells_in(3 * mib)));
}

TEST_F(PollingTest, TheHandlerMayCollectUnderTheInterruptedCall) {
  mutator.set_interrupt_handler([&](Mutator& /*mutator*/) { allocate_garbage(3 * mib); });
  List kept = cons(1);
  const List argument = cons(2);
  mutator.interrupt();
  const List list = make<Cons>(interruptible(mutator, kept), 3, argument);
  EXPECT_GT(statistics().collections(), 0U);
  EXPECT_EQ(sum(list), 5);
  EXPECT_EQ(sum(kept), 1);
}

TEST_F(PollingTest, TheHandlerIsNotReenteredAndARequestDuringItIsKept) {
  mutator.set_interrupt_handler([&](Mutator& self) {
    if (++served > 1) return;
    self.interrupt();
    poll(self);
    EXPECT_EQ(served, 1);
    EXPECT_NE(self.registers().limit.load(), 0U);
  });
  mutator.interrupt();
  poll(mutator);
  EXPECT_EQ(served, 1);
  poll(mutator);
  EXPECT_EQ(served, 2);
}

TEST_F(PollingTest, TheHandlerMayThrowOrReplaceItself) {
  const std::string message(100, 'x');
  mutator.set_interrupt_handler([&, message](Mutator& self) {
    self.set_interrupt_handler([&](Mutator& /*mutator*/) { ++served; });
    collect(self);
    throw std::runtime_error{message};
  });
  List kept = cons(1);
  mutator.interrupt();
  EXPECT_THAT([&] { poll(keeping(mutator, kept)); }, ThrowsMessage<std::runtime_error>(message));
  EXPECT_TRUE(looks_like_closure_ptr(kept));
  mutator.interrupt();
  poll(mutator);
  EXPECT_EQ(served, 1);
}

TEST_F(PollingTest, WithNoHandlerARequestIsDropped) {
  mutator.set_interrupt_handler({});
  mutator.interrupt();
  poll(mutator);
  EXPECT_NE(mutator.registers().limit.load(), 0U);
}

TEST_F(PollingTest, ASignalHandlerCanMakeTheRequest) {
  static Mutator* target = nullptr;
  target = &mutator;
  const auto previous = std::signal(SIGUSR1, [](int /*signal*/) { target->interrupt(); });
  std::raise(SIGUSR1);
  std::signal(SIGUSR1, previous);
  EXPECT_EQ(served, 0);
  poll(mutator);
  EXPECT_EQ(served, 1);
}

// A sanitizer's own code would be stepped through too, with its locks held.
#if defined(__x86_64__) && !defined(THUNKERY_TESTS_SANITIZED)

constexpr greg_t trap_flag = 0x100;
Mutator* volatile stepped_mutator = nullptr;
volatile std::sig_atomic_t was_requested = 0;
volatile std::sig_atomic_t steps_left = 0;

/// Single-steps `body`, and makes a request after its `step`th instruction. False if it has fewer.
bool interrupt_at_instruction(Mutator& mutator, int step, const std::function<void()>& body) {
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int /*signal*/, siginfo_t* /*info*/, void* context) {
    steps_left = steps_left - 1;
    if (Mutator* target = stepped_mutator; steps_left == 0 && target != nullptr) {
      target->interrupt();
      was_requested = 1;
    }
    greg_t& flags = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL];
    flags = steps_left > 0 ? flags | trap_flag : flags & ~trap_flag;
  };
  sigaction(SIGTRAP, &action, nullptr);
  stepped_mutator = &mutator;
  was_requested = 0;
  steps_left = step;
  asm volatile("int3" : : : "memory");
  body();
  // Stops the stepping, and any request from now on.
  stepped_mutator = nullptr;
  steps_left = 0;
  return was_requested != 0;
}

TEST(Polling, ARequestAtAnyInstructionOfRestoringTheLimitIsServedByTheNextPoll) {
  Runtime runtime{"workers=1"};
  Mutator& mutator = runtime.mutator;
  int served = 0;
  mutator.set_interrupt_handler([&](Mutator& /*mutator*/) { ++served; });
  const std::vector<std::function<void()>> restorers{
      [&] { runtime.cons(1); },
      [&] { poll(mutator); },
      [&] { foreign_call(mutator, [] {}); },
      [&] { const Masked masked{mutator}; },
  };
  for (const auto& restore : restorers) {
    int step = 1;
    for (;; ++step) {
      // As a collection on another thread leaves them.
      mutator.registers().limit.store(0);
      mutator.registers().quiet_limit.store(0);
      served = 0;
      if (!interrupt_at_instruction(mutator, step, restore)) break;
      poll(mutator);
      ASSERT_EQ(served, 1) << "after instruction " << step;
    }
    EXPECT_GT(step, 20);
  }
}

#endif

}  // namespace
}  // namespace thunkery::test
