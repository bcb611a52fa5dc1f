// The roots that are not on a stack, by name.
#pragma once

#include <absl/functional/function_ref.h>

#include "gc/heap_core.hpp"
#include "verify/slot_checker.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

inline constexpr std::string_view ambiguous_roots_name = "what the latest conservative scan found";

/// The precise ones. Requires a Pause.
void for_each_root(const gc::HeapCore& heap,
                   absl::FunctionRef<void(const Owner&, const Value&, Seen)> visit);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
