// What a collection is asked to do, and what it found.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gc/memory/block_pool.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

enum class Extent : std::uint8_t {
  promote_in_place,  ///< the young generation becomes old, untraced
  minor,
  major,
  /// A major collection straight after another, when memory is short. Every block's occupancy is
  /// then exact, so it can spend the collector's last blocks and be sure to get more back.
  compacting,
};

constexpr bool traces_old(Extent extent) { return extent >= Extent::major; }

struct Plan {
  Extent extent;
  /// On to-space. Survivors that find no room under it stay where they are.
  Ceiling ceiling;
  /// If false, only the survivors of the newest nursery cohort stay young.
  bool age_all;
};

/// All in bytes.
struct Outcome {
  Extent extent;
  std::size_t nursery = 0;
  std::size_t nursery_survivors = 0;
  std::size_t aged = 0;
  std::size_t aged_survivors = 0;
  std::size_t old_survivors = 0;
  /// The survivors that were in young blocks too sparse to keep: what to-space was wanted for.
  std::size_t sparse_survivors = 0;
  /// Stack frames and remembered slots.
  std::size_t roots = 0;

  [[nodiscard]] std::size_t young_survivors() const { return nursery_survivors + aged_survivors; }
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
