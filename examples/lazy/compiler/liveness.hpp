// What is live where. The locals become the fields of closures and frames, and the variables to
// keep at safe points. The globals become SRTs.
#pragma once

#include "core.hpp"

namespace lazy {

/// Fills in the `needs` of a closure and of every statement in it.
void find_needs(Statement& closure);

}  // namespace lazy
