// The arithmetic of the workloads' definitions. Thunkery's workloads and the C++ peers share this.
#pragma once

#include <cstdint>

namespace bench {

constexpr std::int64_t next_random(std::int64_t seed) { return seed * 48271 % 2147483647; }

constexpr std::int64_t mix(std::int64_t checksum, std::int64_t x) {
  return (checksum * 31 + x) % 1000000007;
}

constexpr std::int64_t wrap(std::int64_t x) { return x & 0xfffffff; }

}  // namespace bench
