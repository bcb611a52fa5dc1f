// A workload with no program behind it, for varying one property of allocation at a time.
#pragma once

#include <cstddef>

#include "workloads/workloads.hpp"

namespace workloads {

/// Survivors go into a ring, where each replaces the oldest. The ring is filled first.
struct Synthetic {
  /// Enough for a header, a length, a link and a serial number.
  static constexpr std::size_t least_object_bytes = 32;

  /// A multiple of 8, header included.
  std::size_t object_bytes = least_object_bytes;
  /// The share of objects that go into the ring, from 0 to 1. The others die at once.
  double survival = 0.05;
  /// Stores for each allocation. Each points a random member of the ring at the newest one.
  double mutation = 0;
  /// The ring and its members.
  std::size_t live_bytes = std::size_t{32} << 20U;

  /// Allocates `n` objects. Throws std::runtime_error if one has changed when it leaves the ring.
  Checksum operator()(thunkery::Mutator& mutator, Size n) const;
};

}  // namespace workloads
