// Waiting for a thunk that another thread is evaluating.
#include <sys/resource.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "tests/support/lazy.hpp"
#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

using namespace std::chrono_literals;

struct GaveUp {};

/// Another thread is evaluating `thunk`, and goes on until it is told to finish. So that a waiter
/// that cannot be interrupted fails and does not hang, it gives up after a while.
class WaitingTest : public LazyHeapTest {
 protected:
  WaitingTest() {
    await(mutator, [&] { return has_begun_.load(); });
  }
  ~WaitingTest() override {
    may_finish = true;
    foreign_call(mutator, [&] { owner_.join(); });
  }

  std::atomic<bool> may_finish = false;
  Handle<> thunk{heap, by_hand([this](Value /*held*/) { return take_a_while(); })};

 private:
  Value take_a_while() {
    const auto deadline = std::chrono::steady_clock::now() + 20s;
    has_begun_ = true;
    const ForeignCall outside{*owners_mutator_};
    while (!may_finish && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(1ms);
    return integer(42);
  }

  std::atomic<bool> has_begun_ = false;
  Mutator* owners_mutator_ = nullptr;
  std::thread owner_{[this] {
    Mutator own{heap};
    owners_mutator_ = &own;
    force(own, thunk);
  }};
};

TEST_F(WaitingTest, AnInterruptEndsTheWaitAndLosesNothing) {
  mutator.set_interrupt_handler([](Mutator& /*mutator*/) { throw GaveUp{}; });
  const Root dependent{mutator, successors(1, thunk)};
  const std::jthread timer{[&] { std::this_thread::sleep_for(100ms), mutator.interrupt(); }};
  EXPECT_THROW(force(mutator, dependent), GaveUp);
  EXPECT_FALSE(peek(thunk).is_evaluated());
  may_finish = true;
  EXPECT_EQ(force_integer(dependent), 43);
}

TEST_F(WaitingTest, SoDoesASignal) {
  SignalHandler alarm{mutator, SIGALRM,
                      [](Mutator& /*mutator*/, std::uint64_t /*count*/) { throw GaveUp{}; }};
  alarm.set_interval(100ms);
  EXPECT_THROW(force(mutator, thunk), GaveUp);
  EXPECT_FALSE(peek(thunk).is_evaluated());
}

TEST_F(WaitingTest, AMaskedWaitGoesOn) {
  mutator.set_interrupt_handler([](Mutator& /*mutator*/) { throw GaveUp{}; });
  const std::jthread timer{[&] { std::this_thread::sleep_for(20ms), may_finish = true; }};
  {
    const Masked masked{mutator};
    mutator.interrupt();
    EXPECT_EQ(force_integer(thunk), 42);
  }
  EXPECT_THROW(poll(mutator), GaveUp);
}

TEST_F(WaitingTest, TheWaiterSleeps) {
  const auto sleeps = [] {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
  };
  const std::jthread timer{[&] { std::this_thread::sleep_for(500ms), may_finish = true; }};
  const long before = sleeps();
  EXPECT_EQ(force_integer(thunk), 42);
  EXPECT_LT(sleeps() - before, 30);
}

}  // namespace
}  // namespace thunkery::test
