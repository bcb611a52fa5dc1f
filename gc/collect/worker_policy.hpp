// How many threads a collection is traced on.
#pragma once

#include <algorithm>
#include <cstddef>

#include "gc/system/cpus.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Helpers pay when there is much to trace and they get a fair part of it. A single list gives
/// them none, and neither does a machine that is busy with other things.
class WorkerPolicy {
 public:
  /// 0 for automatic.
  explicit WorkerPolicy(std::size_t fixed) : fixed_{fixed} {}

  std::size_t choose(double expected_survivor_bytes) {
    if (fixed_ != 0) return fixed_;
    const auto worthwhile = static_cast<std::size_t>(expected_survivor_bytes / bytes_per_worker);
    if (worthwhile < 2) return 1;
    // A collection much larger than the one that failed them may be of another shape.
    if (turns_to_sit_out_ != 0 && expected_survivor_bytes < 2 * failed_at_bytes_) {
      --turns_to_sit_out_;
      return 1;
    }
    latest_bytes_ = expected_survivor_bytes;
    return std::min({worthwhile, usable_cpus(), most_that_scale});
  }

  /// After a collection that had helpers, given the share of its tracing that they did.
  void learn(double helpers_share) {
    const bool paid = helpers_share >= 1.0 / 8;
    turns_to_sit_out_ = penalty_ = paid ? 0 : std::min<std::size_t>(2 * penalty_ + 1, 31);
    failed_at_bytes_ = latest_bytes_;
  }

 private:
  /// Tracing this takes several times as long as waking a thread.
  static constexpr double bytes_per_worker = 1U << 20U;
  static constexpr std::size_t most_that_scale = 16;

  std::size_t fixed_;
  std::size_t penalty_ = 0;
  std::size_t turns_to_sit_out_ = 0;
  double latest_bytes_ = 0;
  double failed_at_bytes_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
