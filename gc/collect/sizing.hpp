// When to collect, and how much of the heap. It reads counters and never a clock, so a program
// collects at the same points whether or not it is being verified.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "gc/collect/plan.hpp"
#include "thunkery/options.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Bytes of blocks.
struct Occupancy {
  std::size_t used = 0;
  /// Parts of `used`.
  std::size_t young = 0;
  /// Stacks, handles and side tables.
  std::size_t besides_closures = 0;
  std::size_t holes = 0;
  std::size_t pinned_holes = 0;
};

/// The footprint may be three times the recent peak of live data, plus 32 MiB. What the old
/// generation leaves of that allowance goes to the nursery, if survival makes that worthwhile.
///
///   0 ... used ... trigger ... allowance ... pinned_limit ... mutator_limit ... max_capacity
///         |nursery|  to-space |
class Sizing {
 public:
  static constexpr std::size_t base_footprint = std::size_t{32} << 20U;

  /// What a mutator that has found the heap exhausted may still allocate.
  static constexpr std::size_t handler_blocks = 2;
  /// What a step may then take in order to end: one each for the nursery and the stack, and a
  /// spare.
  static constexpr std::size_t step_blocks = 3;

  Sizing(const Options& options, std::size_t max_footprint);

  /// The mutator collects before it passes this.
  [[nodiscard]] Ceiling trigger() const { return Ceiling{trigger_}; }
  /// What the footprint rule allows, within `max-heap`.
  [[nodiscard]] Ceiling allowance() const { return Ceiling{allowance_}; }
  /// Pinned blocks cannot be compacted, so they may not take the last of the nursery's.
  [[nodiscard]] Ceiling pinned_limit() const {
    return Ceiling{mutator_limit_ - max_capacity_ / 16};
  }
  /// Allocation never passes this. The rest is for compaction, and for roots, which cannot collect.
  [[nodiscard]] Ceiling mutator_limit() const { return Ceiling{mutator_limit_}; }
  /// What a step may take in order to end, once the heap has been found exhausted.
  [[nodiscard]] Ceiling step_limit() const {
    return Ceiling{bytes_under(handler_limit()) + step_bytes};
  }
  /// For the code that catches that. A step may have taken its part before, and may again after.
  [[nodiscard]] Ceiling handler_limit() const {
    return Ceiling{mutator_limit_ + step_bytes + handler_blocks * block_size};
  }
  /// All that the memory limit allows.
  [[nodiscard]] Ceiling max_capacity() const { return Ceiling{max_capacity_}; }

  [[nodiscard]] std::size_t nursery_bytes() const { return nursery_; }
  /// What the next collection is likely to want beyond the trigger.
  [[nodiscard]] std::size_t expected_to_space() const;
  [[nodiscard]] std::size_t live_bytes() const { return live_; }

  /// The collection to run before meeting a request of `request_bytes`.
  [[nodiscard]] Extent choose(const Occupancy& now, std::size_t request_bytes) const;
  [[nodiscard]] Plan plan(Extent extent, const BlockPool& pool) const;
  void update(const Outcome& outcome, const Occupancy& now);

  /// The nursery is shared, and a pause costs more the more threads it stops.
  void set_mutators(std::size_t count) { mutators_ = count; }

  /// Notes that at least this much is alive, with no major collection to say so.
  void raise_peak(std::size_t live_bytes, const Occupancy& now);
  /// Moves the trigger on by a nursery and the request, within the limit, with no collection.
  void postpone(const Occupancy& now, std::size_t request_bytes);
  /// Makes the next major collection's finding the recent peak.
  void forget_peaks() { recent_peaks_ = {}; }

  /// Whether the blocks in use leave no room to run within the footprint rule.
  [[nodiscard]] bool is_over_the_rule() const { return allowance_ > by_rule_; }
  /// Whether the collection just run left too little room, and a harder one should follow at once.
  [[nodiscard]] bool needs_another(const Occupancy& now) const;
  /// Whether it leaves so little, holes included, that going on would mostly be collecting.
  [[nodiscard]] bool is_exhausted(const Occupancy& now) const;
  /// Whether freeing `bytes` would let an exhausted heap meet the request, and go on for a while.
  [[nodiscard]] bool would_recover(const Occupancy& now, std::size_t bytes,
                                   std::size_t request_bytes) const;

 private:
  /// A heap with less room than this is exhausted.
  [[nodiscard]] std::size_t least_room() const { return max_capacity_ / 32; }
  static constexpr std::size_t step_bytes = step_blocks * block_size;
  static_assert(BlockPool::least_reserve == 3 * step_bytes + handler_blocks * block_size);

  [[nodiscard]] bool minor_is_poor(const Occupancy& now, std::size_t survivors, std::size_t traced,
                                   std::size_t request_bytes) const;
  [[nodiscard]] double copied_share() const;
  [[nodiscard]] std::size_t largest_nursery(const Occupancy& now) const;
  [[nodiscard]] std::size_t recovery_room() const;
  void learn_survival(const Outcome& outcome);
  void set_allowance(const Occupancy& now);
  void size_nursery(const Occupancy& now);

  bool protects_;
  std::size_t quarantine_;
  std::size_t fixed_nursery_;
  std::size_t max_capacity_;
  std::size_t mutator_limit_;

  std::size_t mutators_ = 1;
  std::size_t by_rule_ = 0;
  std::size_t allowance_ = 0;
  std::size_t trigger_ = 0;
  std::size_t nursery_ = 0;
  /// The nursery that survival calls for, whether or not there is room for it.
  std::size_t wanted_nursery_;

  // From the latest major collections.
  std::size_t live_ = 0;
  std::array<std::size_t, 4> recent_peaks_{};
  std::size_t room_after_major_ = 0;
  std::uint64_t allocated_since_major_ = 0;

  /// Near `max-heap`, with more free space in holes than in blocks. There is no to-space to
  /// compact with, so minor collections fill the holes instead.
  bool cramped_ = false;

  /// From the latest collection that looked.
  Forecast old_forecast_;

  // From the latest collection that traced.
  Outcome last_{.extent = Extent::minor};
  /// How many more collections will not age all of their survivors.
  int ageing_suspended_ = 0;
  bool promoted_in_place_last_ = false;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
