#include <chrono>
#include <cmath>
#include <csignal>
#include <stdexcept>

#include "tests/support/child.hpp"
#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

class SignalTest : public HeapTest {
 protected:
  SignalHandler::Function recorder() {
    return [this](Mutator& /*mutator*/, std::uint64_t count) { counts.push_back(count); };
  }
  std::vector<std::uint64_t> counts;
};

auto action_of(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

TEST(Signals, NoHandlerIsInstalledUnlessAskedForAndThePreviousComesBack) {
  std::vector<void (*)(int)> before;
  for (int signal = 1; signal < SIGRTMIN - 2; ++signal) before.push_back(action_of(signal));
  Runtime runtime{"workers=2"};
  const Root list{runtime.mutator, range(runtime.mutator, 1, 100'000)};
  runtime.major();
  {
    const SignalHandler handler{runtime.mutator, SIGUSR1, [](Mutator&, std::uint64_t) {}};
    EXPECT_NE(action_of(SIGUSR1), before[SIGUSR1 - 1]);
  }
  for (std::size_t i = 0; i < before.size(); ++i)
    EXPECT_EQ(action_of(static_cast<int>(i) + 1), before[i]) << i + 1;
}

TEST_F(SignalTest, AreCountedAndServedAtTheNextInterruptibleCheck) {
  const SignalHandler handler{mutator, SIGUSR1, recorder()};
  for (int i = 0; i < 3; ++i) std::raise(SIGUSR1);
  allocate_garbage(2 * mib);
  major();
  EXPECT_EQ(handler.received(), 3U);
  EXPECT_EQ(handler.handled(), 0U);
  poll(mutator);
  poll(mutator);
  std::raise(SIGUSR1);
  make<Cons>(interruptible(mutator), 1, List{});
  EXPECT_THAT(counts, testing::ElementsAre(3, 1));
  EXPECT_EQ(handler.handled(), 4U);
}

TEST_F(SignalTest, WaitInAMaskedSection) {
  const SignalHandler handler{mutator, SIGUSR1, recorder()};
  {
    const Masked masked{mutator};
    std::raise(SIGUSR1);
    poll(mutator);
    std::raise(SIGUSR1);
  }
  poll(mutator);
  EXPECT_THAT(counts, testing::ElementsAre(2));
}

TEST_F(SignalTest, HandlersDoNotNestAndOneThatThrowsLosesNoOther) {
  const SignalHandler second{mutator, SIGUSR2, recorder()};
  const SignalHandler first{mutator, SIGUSR1, [&](Mutator& self, std::uint64_t /*count*/) {
                              std::raise(SIGUSR2);
                              poll(self);
                              throw std::range_error{"from a handler"};
                            }};
  std::raise(SIGUSR1);
  EXPECT_THROW(poll(mutator), std::range_error);
  EXPECT_TRUE(counts.empty());
  poll(mutator);
  EXPECT_THAT(counts, testing::ElementsAre(1));
}

TEST_F(SignalTest, OneThatLandsOnAnotherThreadReachesItsMutator) {
  const SignalHandler handler{mutator, SIGUSR1, recorder()};
  on_threads(mutator, 1, [](Mutator& other, int /*index*/) {
    std::raise(SIGUSR1);
    poll(other);
  });
  EXPECT_TRUE(counts.empty());
  poll(mutator);
  EXPECT_THAT(counts, testing::ElementsAre(1));
}

TEST_F(SignalTest, LandOnTheThreadsAlternateStack) {
  const SignalHandler handler{mutator, SIGUSR1, recorder()};
  struct sigaction action {};
  sigaction(SIGUSR1, nullptr, &action);
  EXPECT_NE(action.sa_flags & SA_ONSTACK, 0);
}

TEST_F(SignalTest, MisuseIsRefused) {
  for (const int signal : {0, -1, NSIG, SIGKILL, SIGSTOP, SIGSEGV}) {
    EXPECT_THAT([&] { SignalHandler(mutator, signal, recorder()); },
                throws<std::invalid_argument>("signal " + std::to_string(signal)));
  }
  EXPECT_THROW(SignalHandler(mutator, SIGUSR1, {}), std::invalid_argument);
  SignalHandler handler{mutator, SIGUSR1, recorder()};
  EXPECT_THAT([&] { SignalHandler(mutator, SIGUSR1, recorder()); },
              throws<std::logic_error>("already"));
  EXPECT_THROW(handler.set_interval(-1ms), std::invalid_argument);
}

TEST_F(SignalTest, AFastTimerCanEndWithATickOnItsWay) {
  for (int i = 0; i < 50; ++i) {
    SignalHandler handler{mutator, SIGALRM, recorder()};
    handler.set_interval(200us);
    while (handler.handled() == 0) poll(mutator);
  }
  EXPECT_GE(counts.size(), 50U);
}

TEST_F(SignalTest, AForkedChildGetsATimerOfItsOwn) {
  SignalHandler handler{mutator, SIGUSR1, recorder()};
  handler.set_interval(1h);
  in_a_child([&] {
    handler.set_interval(1ms);
    while (handler.handled() == 0) poll(mutator);
  });
}

/// The system's own count of the ticks: a handler in front of the library's.
std::atomic<std::uint64_t> ticks_sent = 0;
struct sigaction library_action {};

class TimerTest : public SignalTest, public testing::WithParamInterface<bool> {};

// In SML/NJ, a foreign call wrote to the counts of signal 21, and the next tick then invented it.
TEST_P(TimerTest, AfterAForeignCallExactlyTheSignalsSentAreDelivered) {
  volatile double two = 2;
  const auto root_of_two = [&] { return foreign_call(mutator, [&] { return std::sqrt(two); }); };
  EXPECT_NEAR(root_of_two(), 1.41421356237, 1e-9);

  std::uint64_t delivered = 0;
  const SignalHandler bystander{mutator, SIGTTIN, recorder()};
  SignalHandler alarm{mutator, SIGALRM,
                      [&](Mutator& /*mutator*/, std::uint64_t count) { delivered += count; }};
  sigaction(SIGALRM, nullptr, &library_action);
  struct sigaction counting = library_action;
  counting.sa_sigaction = [](int signal, siginfo_t* info, void* context) {
    ++ticks_sent;
    library_action.sa_sigaction(signal, info, context);
  };
  ticks_sent = 0;
  sigaction(SIGALRM, &counting, nullptr);

  alarm.set_interval(10ms);
  while (delivered < 100) {
    if (GetParam()) root_of_two();
    make<Cons>(interruptible(mutator), 1, List{});
  }
  alarm.set_interval(0ms);
  poll(mutator);
  EXPECT_EQ(delivered, ticks_sent);
  EXPECT_EQ(alarm.received(), delivered);
  EXPECT_EQ(bystander.received(), 0U);
  EXPECT_TRUE(counts.empty());
}

INSTANTIATE_TEST_SUITE_P(, TimerTest, testing::Bool(), [](const auto& run) {
  return run.param ? "WithCallsInATightLoop" : "WithOneCall";
});

}  // namespace
}  // namespace thunkery::test
