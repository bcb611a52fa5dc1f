// Telling what has happened to a header that is wrong.
#pragma once

#include "verify/findings.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// Reports a header that is not a registered table of a frame, or of something in the heap.
/// `previous` is the closure or frame that ends where this one starts, if there is one.
bool check_header(const Closure& closure, bool is_frame, const Closure* previous,
                  Findings& findings);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
