// From text to a syntax tree.
#pragma once

#include "syntax.hpp"

namespace lazy {

/// The declarations of a file. Their positions point into `file`.
Node parse(std::string_view file, std::string_view text);

}  // namespace lazy
