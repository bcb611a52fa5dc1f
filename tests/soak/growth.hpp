// Whether the process holds more and more between rounds, when it should hold the same.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace thunkery::test {

/// Asks both allocators to give back what is free first.
std::size_t settled_resident_kib();
/// What malloc has handed out. A leak shows here long before it shows in resident memory.
std::size_t malloc_kib();

/// Caches fill and empty, so it takes the most of a first window of samples as normal, and
/// complains only of a later window that is all above that by more than `slack`.
class Gauge {
 public:
  static constexpr std::size_t window = 8;

  Gauge(const char* unit, std::size_t (*measure)(), std::size_t slack)
      : unit_{unit}, measure_{measure}, slack_{slack} {}

  /// Throws std::runtime_error.
  void sample();
  [[nodiscard]] std::string to_string() const;

 private:
  const char* unit_;
  std::size_t (*measure_)();
  std::size_t slack_;
  std::uint64_t samples_ = 0;
  std::size_t normal_ = 0;
  std::size_t latest_ = 0;
  std::size_t high_in_a_row_ = 0;
};

}  // namespace thunkery::test
