// The calling thread's native stack.
#pragma once

#include <array>
#include <string>
#include <vector>
#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// Return addresses, innermost first, and then nulls.
using Backtrace = std::array<void*, 32>;

Backtrace capture_backtrace() noexcept;

/// Such as "build(Mutator&) in ./my-runtime". The library's own frames at the start are left out.
std::vector<std::string> symbolise(const Backtrace& backtrace);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
