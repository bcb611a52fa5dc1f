#include "tests/soak/watchdog.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "verify/backtrace.hpp"

namespace thunkery::test {
namespace {

constexpr int backtrace_signal = SIGUSR2;

verifier::Backtrace answer;
std::atomic<pid_t> answered_by = 0;

void give_backtrace(int /*signal*/) {
  answer = verifier::capture_interrupted(__builtin_return_address(0));
  answered_by = gettid();
}

void report_thread(const std::filesystem::path& task) {
  const pid_t id = std::stoi(task.filename());
  if (id == gettid()) return;
  std::string name;
  std::getline(std::ifstream{task / "comm"}, name);
  std::cerr << "thread " << id << " (" << name << ")\n";
  tgkill(getpid(), id, backtrace_signal);
  for (int naps = 0; answered_by != id; ++naps) {
    if (naps == 500) return static_cast<void>(std::cerr << "  does not answer\n");
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  for (const std::string& frame : verifier::symbolise(answer)) std::cerr << "  " << frame << '\n';
}

[[noreturn]] void report_hang(std::chrono::milliseconds patience) {
  std::cerr << "watchdog: no progress for " << patience.count() << " ms\n";
  std::signal(backtrace_signal, give_backtrace);
  for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"})
    report_thread(task.path());
  std::abort();
}

}  // namespace

Watchdog::Watchdog(std::chrono::milliseconds patience)
    : thread_{[this, patience](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          std::this_thread::sleep_for(tick);
          if (tick * (++ticks_ - fed_at_) > patience) report_hang(patience);
        }
      }} {}

// The collector's helpers block every signal. The linker sends that call here, to leave them one.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __real_pthread_sigmask(int how, const sigset_t* set, sigset_t* before);
extern "C" int __wrap_pthread_sigmask(int how, const sigset_t* set, sigset_t* before) {
  if (set == nullptr) return __real_pthread_sigmask(how, set, before);
  sigset_t fewer = *set;
  sigdelset(&fewer, backtrace_signal);
  return __real_pthread_sigmask(how, &fewer, before);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace thunkery::test
