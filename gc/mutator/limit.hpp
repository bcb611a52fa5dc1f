// The heap limit as a doorbell: the protocol by which any thread gets a mutator's attention.
#pragma once

#include <atomic>
#include <cstdint>

#include "thunkery/detail/registers.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

enum class Reason : std::uint8_t {
  interrupt = 1,
  finalizers = 2,
  /// An exception is waiting for a step to end, and counts the checks until then.
  deferred_exception = 4,
};

/// A requester publishes its reason, then zeroes the limit. The mutator writes the limit, then
/// rereads the reasons. Both are sequentially consistent, so either the zero lands after the
/// mutator's write or the mutator sees the reason: no request is lost.
class Limit {
 public:
  explicit Limit(detail::Registers& registers)
      : word_{registers.limit}, quiet_word_{registers.quiet_limit} {}

  /// Async-signal-safe.
  void request(Reason reason) noexcept {
    reasons_.fetch_or(bit(reason));
    word_.store(0);
  }

  /// The only way that the limit becomes non-zero.
  void restore(Address limit) noexcept {
    quiet_word_.store(limit, std::memory_order_relaxed);
    word_.exchange(limit);
    if ((reasons_.load() & ~masked_) != 0) word_.store(0);
  }

  /// Clears the reason and returns true, if it is pending and not masked.
  bool take(Reason reason) noexcept {
    if ((reasons_.load() & ~masked_ & bit(reason)) == 0) return false;
    reasons_.fetch_and(~bit(reason));
    return true;
  }

  /// A masked reason stays pending and does not slow allocation. Call restore() after either.
  void mask(Reason reason) noexcept { masked_ |= bit(reason); }
  void unmask(Reason reason) noexcept { masked_ &= ~bit(reason); }

 private:
  static constexpr std::uint32_t bit(Reason reason) { return static_cast<std::uint32_t>(reason); }

  std::atomic<Address>& word_;
  std::atomic<Address>& quiet_word_;
  std::atomic<std::uint32_t> reasons_ = 0;
  std::uint32_t masked_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
