// Running a job on its mutator threads.
#pragma once

#include "tool/request.hpp"

namespace tool {

/// Each thread does the whole workload. Throws what one of them throws, or std::runtime_error if
/// their checksums differ.
workloads::Checksum run_on_mutators(thunkery::Heap& heap, const Job& job);

}  // namespace tool
