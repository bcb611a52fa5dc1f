// Runs rounds on two heaps at once, for as long as asked: a new heap with random options, and one
// that lasts throughout.
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/time/time.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <optional>
#include <random>
#include <vector>

#include "tests/model/random_options.hpp"
#include "tests/soak/growth.hpp"
#include "tests/soak/round.hpp"
#include "tests/soak/watchdog.hpp"
#include "tests/support/process.hpp"

namespace thunkery::test {
namespace {

using namespace std::chrono_literals;

/// It ends when it has had both.
struct Length {
  std::chrono::milliseconds time{};
  std::uint64_t rounds = 1;
};

std::optional<Length> read_length(const std::string& text) {
  if (std::uint64_t rounds = 0; absl::SimpleAtoi(text, &rounds)) return Length{.rounds = rounds};
  absl::Duration time;
  if (!absl::ParseDuration(text, &time) || time <= absl::ZeroDuration()) return {};
  return Length{.time = absl::ToChronoMilliseconds(time)};
}

Options options_from(const std::string& text) {
  // The watchdog reports hangs, and is not misled by a pause.
  return Options{.stop_warning_ms = 0, .use_environment = false}.with(text);
}

std::vector<Gauge> make_gauges() {
  // Helpers stay once they have started, and `workers=0` starts up to 15.
  const std::size_t helpers =
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), most_random_workers, 16) - 1;
  std::vector<Gauge> gauges{{"threads", thread_count, helpers}};
#ifndef THUNKERY_TESTS_SANITIZED  // A sanitizer keeps freed memory, and maps its own.
  // malloc_trim() leaves the top of any other arena resident, tens of MiB of dead models.
  mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe)
  gauges.emplace_back("mappings", mapping_count, 48);
  gauges.emplace_back("KiB resident", settled_resident_kib, 16 << 10);
  gauges.emplace_back("KiB from malloc", malloc_kib, 1 << 10);
#endif
  return gauges;
}

/// Lets the first thread that fails finish its report.
void terminate_one_at_a_time() {
  static const std::terminate_handler report = std::set_terminate([] {
    static std::mutex first;
    first.lock();
    report();
  });
}

class Soak {
 public:
  void run(std::uint64_t seed, Length length) {
    auto next_report = 1min;
    for (; rounds_ < length.rounds || watchdog_.running_time() < length.time; ++rounds_) {
      run_both(seed + rounds_);
      for (Gauge& gauge : gauges_) gauge.sample();
      watchdog_.feed();
      if (watchdog_.running_time() < next_report) continue;
      report();
      next_report += 1min;
    }
    report();
  }

 private:
  void run_both(std::uint64_t seed) {
    Choices choices{seed};
    const RandomOptions options{choices};
    const auto threads = choices.one_of<std::size_t>({1, 2, 3, 8, 8, largest_crowd});
    describe_round(absl::StrFormat("the round of seed %d: %d threads, scale %d, %s\n", seed,
                                   threads, options.scale, options.text));
    const Crowd newcomers{choices.bits(), threads, options.scale,
                          options.scale < 100 ? 300U : 2000U, SIGRTMIN};
    const Crowd regulars{choices.bits(), 1 + choices.below(8), 1000, 1000,
                         SIGRTMIN + static_cast<int>(largest_crowd)};
    const std::jthread other{[&] { run_round(regulars, lasting_, tally_); }};
    run_round(newcomers, options_from(options.text), tally_);
  }

  /// Has it printed if the process aborts, as every failed check and the watchdog make it.
  static void describe_round(std::string text) {
    static std::string round;
    round = std::move(text);
    std::signal(SIGABRT, [](int /*signal*/) {
      [[maybe_unused]] const auto written = write(STDERR_FILENO, round.data(), round.size());
      std::signal(SIGABRT, SIG_DFL);
      std::raise(SIGABRT);
    });
  }

  void report() const {
    std::cout << absl::StrFormat(
        "%d s: %d rounds, %d mutators, %d collections, %d steals, %d exhaustions, %d ticks, "
        "%d finalizers",
        watchdog_.running_time() / 1s, rounds_, tally_.mutators.load(), tally_.collections.load(),
        tally_.steals.load(), tally_.exhaustions.load(), tally_.ticks.load(),
        tally_.finalizers.load());
    for (const Gauge& gauge : gauges_) std::cout << "; " << gauge.to_string();
    std::cout << std::endl;
  }

  std::vector<Gauge> gauges_ = make_gauges();
  Watchdog watchdog_{5min};
  Heap lasting_{options_from("workers=3,nursery=512K")};
  Tally tally_;
  std::uint64_t rounds_ = 0;
};

}  // namespace
}  // namespace thunkery::test

// Abseil passes its symboliser between threads by an atomic that ThreadSanitizer cannot see.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __tsan_default_suppressions() { return "race:libabsl_symbolize.so"; }

// A failed check is an exception that nothing catches, so a core file has the place that threw it.
int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const auto length = thunkery::test::read_length(argc > 1 ? argv[1] : "1m");
  const char* chosen = std::getenv("THUNKERY_SEED");  // NOLINT(concurrency-mt-unsafe)
  std::uint64_t seed = std::random_device{}();
  if (argc > 2 || !length || (chosen != nullptr && !absl::SimpleAtoi(chosen, &seed))) {
    std::cerr << "usage: [THUNKERY_SEED=N] thunkery-soak [DURATION | ROUNDS]\n"
                 "A duration has a unit, as in 30s, 20m or 1h30m.\n";
    return 2;
  }
  std::cout << "THUNKERY_SEED=" << seed << std::endl;
  thunkery::test::terminate_one_at_a_time();
  thunkery::test::mask_ticks(SIG_BLOCK);
  thunkery::test::Soak{}.run(seed, *length);
}
