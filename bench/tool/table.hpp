// A sweep as a table for a terminal.
#pragma once

#include <string>

#include "tool/sweep.hpp"

namespace tool {

std::string as_table(const Json& document);

}  // namespace tool
