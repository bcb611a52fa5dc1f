// From the core language to C over thunkery.h.
#pragma once

#include "core.hpp"

namespace lazy {

/// A whole C file, with whatever `main` leads to.
std::string emit(Program& program);

}  // namespace lazy
