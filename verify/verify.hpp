// The exact check of a whole heap.
#pragma once

#include <vector>

#include "gc/heap_core.hpp"
#include "thunkery/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

enum class Warnings : bool { unwanted, wanted };

/// Requires a Pause. The violations lack only their moment and their backtraces.
std::vector<Violation> verify_core(gc::HeapCore& heap, Warnings warnings);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
