// Which of a mutator's allocated bytes are sampled.
#pragma once

#include <cstdint>
#include <random>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Strikes once in each interval, at a random byte. Every byte is then as likely as any other, so
/// no loop can keep step with it, and estimates vary less than with random gaps.
class SampleClock {
 public:
  SampleClock(std::uint64_t interval, std::uint64_t seed)
      : interval_{interval},
        random_{static_cast<std::uint32_t>(seed * 0x9E37'79B9'7F4A'7C15 >> 33U)} {
    draw();
  }

  /// Counted from the mutator's first byte, which is 0.
  [[nodiscard]] std::uint64_t next() const { return next_; }

  /// Passes the strikes before `allocated`, and returns the bytes that they stand for.
  std::uint64_t advance_to(std::uint64_t allocated) {
    const std::uint64_t before = interval_start_;
    for (; next_ < allocated; draw()) interval_start_ += interval_;
    return interval_start_ - before;
  }

 private:
  void draw() {
    next_ =
        interval_start_ + std::uniform_int_distribution<std::uint64_t>{0, interval_ - 1}(random_);
  }

  std::uint64_t interval_;
  std::minstd_rand random_;
  std::uint64_t interval_start_ = 0;
  std::uint64_t next_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
