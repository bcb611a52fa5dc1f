// Changing what a closure is while it keeps its identity. Neither call is a safe point, and no
// other thread may be using the closure. What is cut off is freed by the collection that next
// traces the closure. One that is cut to 16 KiB or less may then move, unless it is pinned.
#pragma once

#include <cstddef>

#include "thunkery/info_table.hpp"
#include "thunkery/mutator.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// Gives a constructor another table, whose layout is the same or is the start of the same. The
/// two must give pointers the same tag, as all that are TableSpec::changeable do. Throws
/// std::invalid_argument if not, and std::logic_error for a static.
void change_constructor(Mutator& mutator, Value closure, Info info);

/// Cuts a closure that has a length down to its first `length` values or bytes. Throws
/// std::invalid_argument if it has none or is a big integer, std::out_of_range if it is shorter
/// than that, and std::logic_error for a static.
void shrink(Mutator& mutator, Value closure, std::size_t length);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
