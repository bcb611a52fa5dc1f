// The static closure that stands for a static thunk.
#pragma once

#include "thunkery/thunk.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// It is never written. Each heap evaluates a copy of `model`, which it keeps at `index`.
struct Caf : detail::OfKind<Kind::reentrant> {
  Value model;
  Word index;
  static Code entry;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
