// Checks the collector's own books.
#pragma once

#include "gc/heap_core.hpp"
#include "verify/findings.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// Every block is free or on exactly the list that its descriptor says, and the totals agree.
void check_accounting(const gc::HeapCore& heap, Findings& findings);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
