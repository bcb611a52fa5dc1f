// Running a job on its mutator threads.
#pragma once

#include <optional>

#include "tool/request.hpp"

namespace tool {

struct Outcome {
  workloads::Checksum checksum = 0;
  /// The stalls of all the threads. Only a latency workload has them.
  std::optional<workloads::Stalls> stalls;
};

/// Each thread does the whole workload. Throws what one of them throws, or std::runtime_error if
/// their checksums differ.
Outcome run_on_mutators(thunkery::Heap& heap, const Job& job);

}  // namespace tool
