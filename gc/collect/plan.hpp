// What a collection is asked to do, and what it found.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "gc/memory/block_pool.hpp"
#include "gc/spaces/extent.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

struct Plan {
  Extent extent;
  /// On to-space. Survivors that find no room under it stay where they are.
  Ceiling ceiling;
  /// If false, only the newest of the nursery's copied survivors stay young.
  bool age_all;
  /// Evacuate however dense a block is, since the survivors will go into holes.
  bool fill_holes;
  /// `max-heap` is tighter than the footprint rule, so every hole counts, however small.
  bool memory_is_short;
  /// For `protect`: every block that can move is evacuated, and every survivor is promoted.
  bool moves_all = false;
  /// Blocks from this address up are evacuated however dense, so that their chunks come free.
  Address drain_from = UINTPTR_MAX;
};

/// What evacuating the sparse blocks among some is expected to copy, and to free besides.
struct Forecast {
  std::size_t copied = 0;
  std::size_t freed = 0;
};

/// All in bytes.
struct Outcome {
  Extent extent;
  std::size_t nursery = 0;
  std::size_t nursery_survivors = 0;
  std::size_t aged = 0;
  std::size_t aged_survivors = 0;
  std::size_t old_survivors = 0;
  /// In a major collection: the survivors that will go once their finalizers have run, or
  /// once the running steps have ended.
  std::size_t held_briefly = 0;
  /// The nursery's survivors that were in sparse blocks: what to-space was wanted for.
  std::size_t sparse_survivors = 0;
  /// For the blocks as they are left. A small minor collection does not look at the old ones.
  Forecast aged_forecast{};
  std::optional<Forecast> old_forecast{};
  /// Stack frames and remembered slots.
  std::size_t roots = 0;
  std::size_t external_roots = 0;
  std::size_t workers = 1;
  /// If there was a team: the fraction of its tracing that the helpers did.
  std::optional<double> helpers_share{};

  [[nodiscard]] std::size_t young_survivors() const { return nursery_survivors + aged_survivors; }
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
