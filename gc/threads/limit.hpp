// The heap limit as a doorbell: the protocol by which any thread gets a mutator's attention.
// tests/protocols/ has a model of it.
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <ctime>

#include "thunkery/detail/keep_alive.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

enum class Reason : std::uint8_t {
  /// Another thread needs this one to stop. Every check serves it, and it cannot be masked.
  stop = 1,
  /// An exception is waiting for a step to end, and counts the checks until then.
  pending_exception = 2,
  // The rest run the embedder's code.
  signal = 4,
  interrupt = 8,
  collected = 16,
  finalizers = 32,
  preemption = 64,
};

/// A requester publishes its reason, then zeroes the limits. The mutator writes the limits, then
/// rereads the reasons with a read-modify-write. Whichever of the two updates of the reasons comes
/// second sees all that came before the first, so either the zeros land after the mutator's
/// writes or the mutator sees the reason: no request is lost.
class Limit {
 public:
  explicit Limit(detail::Registers& registers) : registers_{registers} {
    sem_init(&wake_ups_, 0, 0);
  }
  ~Limit() { sem_destroy(&wake_ups_); }
  Limit(const Limit&) = delete;
  Limit& operator=(const Limit&) = delete;

  /// Async-signal-safe.
  void request(Reason reason) noexcept {
    reasons_.fetch_or(bit(reason));
    ring(bit(reason));
    if (const int signal = signal_.load()) pthread_kill(thread_, signal);
    if (reason != Reason::stop && is_asleep_.load()) wake();
  }
  /// Ends the mutator's sleep, or its next one. Async-signal-safe.
  void wake() noexcept { sem_post(&wake_ups_); }
  void withdraw(Reason reason) noexcept { reasons_.fetch_and(~bit(reason)); }
  [[nodiscard]] bool is_requested(Reason reason) const noexcept {
    return (reasons_.load() & bit(reason)) != 0;
  }
  [[nodiscard]] pthread_t thread() const { return thread_; }

  // The rest is for the mutator's own thread.

  [[nodiscard]] bool is_due(Reason reason) const noexcept {
    return is_requested(reason) && (masked_ & bit(reason)) == 0;
  }

  [[nodiscard]] bool is_a_handler_due() const noexcept {
    return (reasons_.load() & all_handlers & ~masked_) != 0;
  }

  /// Returns when a handler is due, after wake(), or after `longest`. A requester publishes its
  /// reason and then reads the flag, and this does the two in the other order.
  void sleep(std::chrono::nanoseconds longest) {
    const std::chrono::nanoseconds until =
        std::chrono::steady_clock::now().time_since_epoch() + longest;
    const timespec deadline{.tv_sec = static_cast<std::time_t>(until.count() / std::nano::den),
                            .tv_nsec = static_cast<long>(until.count() % std::nano::den)};
    is_asleep_.store(true);
    if (!is_a_handler_due()) sem_clockwait(&wake_ups_, CLOCK_MONOTONIC, &deadline);
    is_asleep_.store(false);
    // The caller looks at everything again, so one waking serves all that have come.
    while (sem_trywait(&wake_ups_) == 0) continue;
  }

  /// The only way that a limit becomes non-zero.
  void restore(Address limit) noexcept {
    registers_.limit.store(limit, __ATOMIC_RELAXED);
    registers_.quiet_limit.store(limit, __ATOMIC_RELAXED);
    registers_.limit_mask.store(UINTPTR_MAX, __ATOMIC_RELAXED);
    if (const std::uint32_t due = reasons_.fetch_or(0) & ~masked_) ring(due);
  }

  /// A masked reason stays pending and does not slow allocation. Call restore() after a change.
  using Mask = std::uint32_t;
  static constexpr Mask bit(Reason reason) { return static_cast<Mask>(reason); }
  static constexpr Mask all_handlers = ~(static_cast<Mask>(Reason::signal) - 1);
  [[nodiscard]] Mask mask() const noexcept { return masked_; }
  void set_mask(Mask mask) noexcept { masked_ = mask; }

  /// From now on each request also sends this signal to the calling thread, unless it is 0.
  void also_signal(int signal) noexcept { signal_.store(signal); }

 private:
  void ring(std::uint32_t reasons) noexcept {
    registers_.limit_mask.store(0);
    registers_.limit.store(0);
    if ((reasons & bit(Reason::stop)) == 0) return;
    registers_.quiet_limit.store(0);
    registers_.trap.store(UINTPTR_MAX);
  }

  detail::Registers& registers_;
  std::atomic<std::uint32_t> reasons_ = 0;
  Mask masked_ = 0;
  std::atomic<int> signal_ = 0;
  pthread_t thread_ = pthread_self();
  /// A semaphore, since no other way to wake a thread may be used in a signal handler.
  sem_t wake_ups_{};
  std::atomic<bool> is_asleep_ = false;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
