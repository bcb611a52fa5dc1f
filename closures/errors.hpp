// Reporting misuse that cannot be thrown.
#pragma once

#include <string_view>

#include "thunkery/errors.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// Prints the message and aborts.
[[noreturn]] void fatal(std::string_view message) noexcept;

}  // namespace thunkery::inline THUNKERY_VARIANT
