// The exact check of a whole heap.
#pragma once

#include <vector>

#include "gc/heap_core.hpp"
#include "thunkery/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// Requires a Pause.
std::vector<Violation> verify_core(gc::HeapCore& heap);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
