// The soak's own alarms can go off.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <csignal>
#include <deque>

#include "tests/soak/growth.hpp"
#include "tests/soak/watchdog.hpp"
#include "tests/support/process.hpp"

namespace thunkery::test {
namespace {

using namespace std::chrono_literals;

[[gnu::noinline]] void hang_with_signals_blocked() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  for (;;) pause();
}

[[gnu::noinline]] void hang_on_two_threads() {
  const Watchdog watchdog{500ms};
  const std::jthread other{hang_with_signals_blocked};
  for (;;) pause();
}

TEST(Watchdog, GivesEachThreadsBacktrace) {
  EXPECT_DEATH(hang_on_two_threads(),
               "no progress.*hang_on_two_threads.*thread [0-9]+.*hang_with_signals_blocked");
}

/// How many samples pass, with `leak` before each.
std::size_t samples_passed(std::size_t (*measure)(), std::size_t slack, auto leak) {
  Gauge gauge{"units", measure, slack};
  std::size_t passed = 0;
  try {
    for (; passed < 100; ++passed) leak(), gauge.sample();
  } catch (const std::runtime_error&) {
  }
  return passed;
}

TEST(Gauge, NoticesEachKindOfLeak) {
  std::deque<std::string> strings;
  const auto leak_memory = [&] { strings.emplace_back(1 << 20, 'x'); };
  EXPECT_LT(samples_passed(settled_resident_kib, 4096, leak_memory), 30U);
  EXPECT_LT(samples_passed(malloc_kib, 4096, leak_memory), 30U);
  // Shared mappings never merge.
  const auto leak_a_mapping = [] {
    EXPECT_NE(mmap(nullptr, 1, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), MAP_FAILED);
  };
  EXPECT_LT(samples_passed(mapping_count, 4, leak_a_mapping), 30U);
  std::deque<Watchdog> threads;
  EXPECT_LT(samples_passed(thread_count, 0, [&] { threads.emplace_back(1h); }), 30U);
}

TEST(Gauge, PassesOverAPeak) {
  std::string held;
  std::size_t sample = 0;
  const auto swell_for_a_while = [&] {
    std::string(++sample % (2 * Gauge::window) > Gauge::window ? 8 << 20 : 0, 'x').swap(held);
  };
  EXPECT_EQ(samples_passed(malloc_kib, 1024, swell_for_a_while), 100U);
}

}  // namespace
}  // namespace thunkery::test
