// Checks what holds stacks together. That lies in blocks, in reach of a closure's overflow.
#pragma once

#include "gc/heap_core.hpp"
#include "verify/findings.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// If this finds nothing, the lists of stacks and their segments can be walked.
void check_stack_records(const gc::HeapCore& heap, Findings& findings);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
