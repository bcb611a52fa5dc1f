// The calling thread's native stack.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "closures/process/symbols.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// Return addresses, innermost first, and then nulls.
using Backtrace = std::array<void*, 32>;

Backtrace capture_backtrace() noexcept;
/// Returns the part of the buffer that it filled.
std::span<void*> capture_backtrace(std::span<void*> buffer) noexcept;
/// In a signal handler, given where that returns to: of the code that the signal interrupted.
Backtrace capture_interrupted(const void* handlers_caller) noexcept;

/// The function that a call returns into.
Symbol caller_at(const void* return_address);
/// Whether it is Thunkery's code, or what that is made of.
bool is_in_library(const Symbol& symbol);

/// Such as "build() (./my-runtime+0x4a1f)", with the offset that addr2line takes.
std::string describe(const Symbol& symbol);

/// Describes each frame, but for the library's own at the start, and all beyond `main`.
std::vector<std::string> symbolise(const Backtrace& backtrace);

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
