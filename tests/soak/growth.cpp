#include "tests/soak/growth.hpp"

#include <malloc.h>
#include <mimalloc.h>

#include <algorithm>
#include <stdexcept>

#include "resident.hpp"

namespace thunkery::test {

std::size_t settled_resident_kib() {
  malloc_trim(0);
  mi_collect(true);
  return resident_bytes() / 1024;
}

std::size_t malloc_kib() {
  const struct mallinfo2 counts = mallinfo2();
  return (counts.uordblks + counts.hblkhd) / 1024;
}

void Gauge::sample() {
  latest_ = measure_();
  if (++samples_ <= window) normal_ = std::max(normal_, latest_);
  high_in_a_row_ = latest_ > normal_ + slack_ ? high_in_a_row_ + 1 : 0;
  if (high_in_a_row_ == window) throw std::runtime_error{"the process has grown to " + to_string()};
}

std::string Gauge::to_string() const {
  return std::to_string(latest_) + " " + unit_ + " (at first " + std::to_string(normal_) + ")";
}

}  // namespace thunkery::test
