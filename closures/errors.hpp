// Reporting misuse.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "thunkery/errors.hpp"
#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// For a message: such as "Cons", "the thunk From" or "an immediate".
std::string name_of(Value value);

/// Prints the message and aborts.
[[noreturn]] void fatal(std::string_view message) noexcept;
[[noreturn]] void fatal(const std::exception& error) noexcept;

}  // namespace thunkery::inline THUNKERY_VARIANT
