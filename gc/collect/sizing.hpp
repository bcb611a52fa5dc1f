// When to collect, and how much of the heap. It reads counters and never a clock, so a program
// collects at the same points on every run, verified or not.
#pragma once

#include <array>
#include <cstddef>

#include "gc/collect/plan.hpp"
#include "thunkery/options.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Bytes of blocks.
struct Occupancy {
  std::size_t used = 0;
  /// Parts of `used`.
  std::size_t young = 0;
  std::size_t stacks_and_handles = 0;
  std::size_t holes = 0;
};

/// The footprint may be three times the recent peak of live data, plus 32 MiB. What the old
/// generation leaves of that allowance goes to the nursery, if survival makes that worthwhile.
class Sizing {
 public:
  explicit Sizing(const Options& options);

  /// The most bytes of blocks that `max-heap` allows.
  [[nodiscard]] std::size_t max_capacity() const { return max_capacity_; }
  /// The mutator collects before it passes this.
  [[nodiscard]] Ceiling trigger() const { return Ceiling{trigger_}; }
  /// The mutator never passes this. The blocks above it are for compaction.
  [[nodiscard]] Ceiling mutator_limit() const { return Ceiling{mutator_limit_}; }
  /// What the footprint rule allows, in bytes of blocks.
  [[nodiscard]] std::size_t allowance() const { return allowance_; }
  [[nodiscard]] std::size_t nursery_bytes() const { return nursery_; }
  [[nodiscard]] std::size_t live_bytes() const { return live_; }

  /// The collection to run before meeting a request of `request_bytes`.
  [[nodiscard]] Extent choose(const Occupancy& now, std::size_t request_bytes) const;
  [[nodiscard]] Plan plan(Extent extent, const BlockPool& pool) const;
  /// What was requested is about to be alive, so it counts towards the peak.
  void update(const Outcome& outcome, const Occupancy& now, std::size_t request_bytes);

  /// Makes the next major collection's finding the recent peak.
  void forget_peaks() { recent_live_ = {}; }

  /// Whether so little is free under `max-heap` that going on would mostly be collecting.
  [[nodiscard]] bool is_exhausted(const Occupancy& now) const;

 private:
  void learn_survival(const Outcome& outcome);
  void set_allowance(const Occupancy& now);
  void size_nursery(const Occupancy& now);

  std::size_t fixed_nursery_;
  std::size_t max_capacity_;
  std::size_t mutator_limit_;

  std::size_t allowance_ = 0;
  std::size_t trigger_ = 0;
  std::size_t nursery_ = 0;
  /// The nursery that survival calls for, whether or not there is room for it.
  std::size_t wanted_nursery_;

  // From the latest major collections.
  std::size_t live_ = 0;
  std::size_t room_after_major_ = 0;
  std::array<std::size_t, 4> recent_live_{};
  std::size_t allocated_since_major_ = 0;

  Forecast old_forecast_;

  // From the latest collection that traced.
  Outcome last_{.extent = Extent::minor};
  /// How many more collections will not age all of their survivors.
  int ageing_suspended_ = 0;
  bool promoted_in_place_last_ = false;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
