// The middle of a collection: from the roots to everything that survives.
#pragma once

#include "gc/collect/plan.hpp"
#include "gc/threads/work_list.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Copies or marks the survivors of the condemned blocks, and brings up to date all that refers
/// to them from outside the heap. Adds the size of the roots to `outcome`.
void trace_survivors(HeapCore& heap, const Plan& plan, WorkList& work, std::size_t workers,
                     Outcome& outcome);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
