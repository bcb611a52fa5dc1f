// What an empty heap costs in time and in resident memory.
#include <absl/strings/str_format.h>

#include <chrono>
#include <cstddef>

#include "resident.hpp"
#include "thunkery/thunkery.hpp"

namespace {

/// Creates and destroys a heap and its mutator `count` times.
double mean_microseconds(int count) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) {
    thunkery::Heap heap{{.use_environment = false}};
    const thunkery::Mutator mutator{heap};
  }
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return time.count() / count;
}

}  // namespace

int main() {
  const std::size_t before = resident_bytes();
  const double first = mean_microseconds(1);
  const double later = mean_microseconds(100'000);
  thunkery::Heap heap{{.use_environment = false}};
  const thunkery::Mutator mutator{heap};
  const std::size_t after = resident_bytes();
  absl::PrintF(
      "An empty heap and its mutator\n"
      "  created and destroyed  %.1f us the first time, then %.2f us\n"
      "  resident               %d KiB more than before the first, %d KiB for the whole process\n",
      first, later, (after - before) >> 10U, after >> 10U);
}
