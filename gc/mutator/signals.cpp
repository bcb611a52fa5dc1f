#include "gc/mutator/signals.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>
#include <pthread.h>

#include <array>
#include <cerrno>
#include <ctime>
#include <optional>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "gc/mutator/mutator_core.hpp"
#include "thunkery/signals.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

/// Only the system's handler adds to `received`, and only the mutator to `handled`, so a signal
/// can be neither lost nor invented.
struct SignalRecord {
  /// The system's handler, if the library has installed one.
  std::atomic<gc::SystemHandler*> taken_by = nullptr;
  std::atomic<Mutator*> mutator = nullptr;
  /// System handlers that may still be using `mutator`.
  std::atomic<int> in_flight = 0;
  std::atomic<std::uint64_t> received = 0;
  std::atomic<std::uint64_t> handled = 0;
  /// Not a smart pointer, so that the table needs no destructor.
  gc::Handler<void(Mutator&, std::uint64_t)>* handler = nullptr;
  struct sigaction previous {};
  std::optional<timer_t> timer;
};

static_assert(std::atomic<std::uint64_t>::is_always_lock_free);

constinit std::array<SignalRecord, NSIG> records;

SignalRecord& record_of(int signal) { return records[static_cast<std::size_t>(signal)]; }

/// A child has none of its parent's timers, whose numbers its own will get, nor the other threads.
[[gnu::constructor(101)]] void forget_timers_in_children() {
  pthread_atfork(nullptr, nullptr, [] {
    for (SignalRecord& record : records) {
      record.timer.reset();
      record.in_flight = 0;
    }
  });
}

void on_signal(int signal, siginfo_t* /*info*/, void* /*context*/) {
  const int saved_errno = errno;
  SignalRecord& record = record_of(signal);
  ++record.in_flight;
  if (Mutator* mutator = record.mutator) {
    ++record.received;
    mutator->core().request(gc::Reason::signal);
  }
  --record.in_flight;
  errno = saved_errno;
}

[[noreturn]] void refuse(int signal) {
  throw std::invalid_argument{absl::StrFormat(
      "thunkery: signal %d cannot be handled at a later safe point: it does not exist, cannot be "
      "caught, or reports a fault",
      signal)};
}

void forget_mutator(SignalRecord& record) {
  record.mutator = nullptr;
  while (record.in_flight != 0) std::this_thread::yield();
}

void give_up(SignalRecord& record) {
  forget_mutator(record);
  delete std::exchange(record.handler, nullptr);
  record.taken_by = nullptr;
}

/// Only SignalHandlers cannot share a signal among themselves.
void take(int signal, gc::SystemHandler* handler) {
  // One of these must be dealt with before its thread goes on.
  const bool is_a_fault =
      signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL;
  if (signal <= 0 || signal >= NSIG || is_a_fault || signal == SIGKILL || signal == SIGSTOP)
    refuse(signal);
  SignalRecord& record = record_of(signal);
  gc::SystemHandler* other = nullptr;
  if (!record.taken_by.compare_exchange_strong(other, handler) &&
      (other != handler || other == on_signal)) {
    throw std::logic_error{absl::StrFormat("thunkery: signal %d has a handler already", signal)};
  }
}

/// All signals are blocked while the handler runs. A thread has an alternate stack when its own may
/// have no room for a signal's frame, as with coroutines.
void install(int signal, gc::SystemHandler* handler, struct sigaction* previous) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  if (sigaction(signal, &action, previous) != 0) refuse(signal);
}

}  // namespace

void gc::reserve_signal(int signal, SystemHandler* handler) {
  take(signal, handler);
  install(signal, handler, nullptr);
}

void gc::run_signal_handlers(Mutator& mutator) {
  // If one throws, the others run at the next check.
  absl::Cleanup keep_the_rest = [&] { mutator.core().request(Reason::signal); };
  for (SignalRecord& record : records) {
    if (record.mutator != &mutator) continue;
    const std::uint64_t count = record.received - record.handled;
    if (count == 0) continue;
    record.handled += count;
    (*record.handler->get())(mutator, count);
  }
  std::move(keep_the_rest).Cancel();
}

void gc::stop_serving_signals(const Mutator& mutator) {
  for (SignalRecord& record : records) {
    if (record.mutator == &mutator) forget_mutator(record);
  }
}

SignalHandler::SignalHandler(Mutator& mutator, int signal, Function handler) : signal_{signal} {
  if (!handler) throw std::invalid_argument{"thunkery: the signal handler is empty"};
  take(signal, on_signal);
  SignalRecord& record = record_of(signal);
  absl::Cleanup on_failure = [&] { give_up(record); };
  record.handler = new gc::Handler<void(Mutator&, std::uint64_t)>;
  record.handler->set(std::move(handler));
  record.received = record.handled = 0;
  record.mutator = &mutator;
  install(signal, on_signal, &record.previous);
  std::move(on_failure).Cancel();
}

SignalHandler::~SignalHandler() {
  if (const auto timer = std::exchange(record_of(signal_).timer, std::nullopt)) {
    timer_delete(*timer);
    // Ignoring it discards a last tick, which the previous action might take as fatal.
    std::signal(signal_, SIG_IGN);
  }
  sigaction(signal_, &record_of(signal_).previous, nullptr);
  give_up(record_of(signal_));
}

// NOLINTNEXTLINE(readability-make-member-function-const)
void SignalHandler::set_interval(std::chrono::nanoseconds interval) {
  if (interval.count() < 0)
    throw std::invalid_argument{"thunkery: a timer's interval cannot be negative"};
  std::optional<timer_t>& timer = record_of(signal_).timer;
  if (!timer) {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = signal_;
    timer_t made{};
    if (timer_create(CLOCK_MONOTONIC, &event, &made) != 0) {
      throw std::system_error{errno, std::generic_category(), "thunkery: cannot make a timer"};
    }
    timer = made;
  }
  const auto seconds = std::chrono::floor<std::chrono::seconds>(interval);
  const timespec period{.tv_sec = static_cast<std::time_t>(seconds.count()),
                        .tv_nsec = static_cast<long>((interval - seconds).count())};
  const itimerspec setting{.it_interval = period, .it_value = period};
  timer_settime(*timer, 0, &setting, nullptr);
}

std::uint64_t SignalHandler::received() const { return record_of(signal_).received; }
std::uint64_t SignalHandler::handled() const { return record_of(signal_).handled; }

}  // namespace thunkery::inline THUNKERY_VARIANT
