// The frames that the library itself pushes.
#pragma once

#include "thunkery/stack.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Stops the trampoline. One is also at the bottom of every stack.
struct StopFrame : Frame {
  static Code entry;
};

/// At the bottom of every other segment.
struct LinkFrame : Frame {
  static Code entry;
};

/// What a Root leaves if it ends while frames that were pushed in its scope are above it.
struct EndedRootFrame : Frame {
  Value unused;
  static Code entry;
};

static_assert(sizeof(EndedRootFrame) == sizeof(detail::RootFrame));

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
