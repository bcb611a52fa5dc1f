// Printing closures, as text and as a graph.
#pragma once

#include <string>

#include "thunkery/closure.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// As show() does it. Requires a closure from readable_closure().
std::string show_closure(const Closure& closure, std::size_t depth);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
