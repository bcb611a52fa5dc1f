// How much of a heap a collection takes in.
#pragma once

#include <cstdint>

#include "thunkery/core/report.h"
#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

enum class Extent : std::uint8_t {
  promote_in_place = THK_EXTENT_PROMOTION,  ///< the young generation becomes old, untraced
  minor = THK_EXTENT_MINOR,
  major = THK_EXTENT_MAJOR,
  /// A major collection straight after another, when memory is short. Every block's occupancy is
  /// then exact, so it can spend the last of the to-space and be sure to get more back.
  compacting = THK_EXTENT_COMPACTION,
};

constexpr bool traces_old(Extent extent) { return extent >= Extent::major; }

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
