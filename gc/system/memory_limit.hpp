// How much memory a heap may hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "thunkery/options.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Leaves headroom so that sums of sizes cannot wrap around.
inline constexpr std::size_t unlimited_bytes = SIZE_MAX / 8 * 7;

struct MemoryLimit {
  std::size_t bytes;
  /// Of what it is a share, for messages. Null if it is `max-heap`.
  const char* share_of = nullptr;
};

/// What the system would let the process have, in bytes.
struct SystemMemory {
  std::uint64_t physical;
  std::optional<std::uint64_t> cgroup{};
  /// Under `ulimit -v`, less what is mapped already.
  std::optional<std::uint64_t> unmapped{};
  /// The same under `ulimit -d`, which counts every private mapping that can be written.
  std::optional<std::uint64_t> unmapped_data{};
};

/// Short of the tightest, so that the heap reports exhaustion before the system ends the process
/// or refuses the host's own allocations.
MemoryLimit limit_within(const SystemMemory& memory);

/// `max-heap`, or else the limit within the system's memory.
MemoryLimit limit_for(const Options& options);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
