// The slots that the tracer has seen and not yet followed.
#pragma once

#include <array>
#include <cstddef>

#include "gc/memory/block_bitmap.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Storage for a stack of fixed size, so that tracing never allocates.
///
///   | roots | spillable ...                 | slack |
///           ^ root_capacity                 ^ soft_capacity
///
/// When it fills, the tracer moves the older spillable half to the remembered set. Roots are not
/// in the heap and cannot go there, so they only ever occupy the bottom.
struct WorkList {
  static constexpr std::size_t root_capacity = 32;
  static constexpr std::size_t soft_capacity = 24'576;
  /// Room for every slot of one small closure, so that there is one check for each closure.
  static constexpr std::size_t slack = max_small_size / word_size;

  std::array<Value*, soft_capacity + slack> slots;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
