// From syntax to the core language: this decides what is evaluated now and what becomes a thunk.
#pragma once

#include "core.hpp"
#include "syntax.hpp"

namespace lazy {

/// Each is the declarations of a file. Those of `source` hide the prelude's, but not from it.
Program lower(const Node& prelude, const Node& source);

}  // namespace lazy
