// A loop that only reads the clock. Its stalls are the machine's, and every program suffers them.
#include <chrono>

#include "workloads/workloads.hpp"

namespace workloads {

Checksum idle(thunkery::Mutator& /*mutator*/, Size milliseconds, Stalls& stalls) {
  bench::StallClock clock{stalls};
  const auto end = clock.read() + std::chrono::milliseconds{milliseconds};
  while (clock.read() < end) {
  }
  return 0;
}

}  // namespace workloads
