// Finds writes past the end of a closure that no header follows.
#pragma once

#include "verify/closure_index.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

void check_ends(const gc::HeapCore& heap, const ClosureIndex& index, Findings& findings);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
