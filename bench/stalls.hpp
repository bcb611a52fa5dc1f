// Stalls as a program's own clock sees them. Thunkery's workloads and the C++ peers share this.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>

#include "arithmetic.hpp"

namespace bench {

/// A stall is the time between two readings of the clock, with one request served between them.
struct Stalls {
  std::chrono::nanoseconds worst{};
  std::int64_t over_1_ms = 0;

  void add(std::chrono::nanoseconds stall) {
    worst = std::max(worst, stall);
    if (stall > std::chrono::milliseconds{1}) ++over_1_ms;
  }

  void merge(const Stalls& other) {
    worst = std::max(worst, other.worst);
    over_1_ms += other.over_1_ms;
  }

  /// The line that every version of a latency workload prints after its checksum.
  [[nodiscard]] std::string line() const {
    std::array<char, 80> text{};
    std::snprintf(text.data(), text.size(), "worst %.2f ms, %lld over 1 ms\n",
                  std::chrono::duration<double, std::milli>{worst}.count(),
                  static_cast<long long>(over_1_ms));
    return text.data();
  }
};

/// Adds the time since its previous reading to `stalls` whenever it is read.
class StallClock {
 public:
  explicit StallClock(Stalls& stalls) : stalls_{stalls} {}

  std::chrono::steady_clock::time_point read() {
    const auto now = std::chrono::steady_clock::now();
    stalls_.add(now - previous_);
    previous_ = now;
    return now;
  }

 private:
  Stalls& stalls_;
  std::chrono::steady_clock::time_point previous_ = std::chrono::steady_clock::now();
};

/// Serves `count` requests back to back, as bench/peers/latency.ml does, and returns the checksum
/// of their answers. `request` takes the request's index and a random number.
template <class Request>
std::int64_t serve(std::int64_t count, Stalls& stalls, Request request) {
  StallClock clock{stalls};
  std::int64_t checksum = 0;
  for (std::int64_t i = 0, seed = 1; i < count; ++i) {
    seed = next_random(seed);
    checksum = mix(checksum, request(i, seed));
    clock.read();
  }
  return checksum;
}

}  // namespace bench
