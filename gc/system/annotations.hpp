// Working with AddressSanitizer and Valgrind.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>

#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Each does nothing unless the process runs under one of the two.
void mark_free(Address start, std::size_t bytes) noexcept;
void mark_in_use(Address start, std::size_t bytes) noexcept;
/// Whether AddressSanitizer would end the process for reading any of it.
bool would_trap(Address start, std::size_t bytes) noexcept;
[[nodiscard]] bool is_watched() noexcept;

/// While one exists, Valgrind reports nothing that this thread does.
struct Unreported {
  Unreported() noexcept;
  ~Unreported();
  Unreported(const Unreported&) = delete;
  Unreported& operator=(const Unreported&) = delete;
};

/// AddressSanitizer may keep a function's variables off the stack. This shows those of the frames
/// in a part of the calling thread's stack.
void for_each_fake_frame(Address begin, Address end,
                         absl::FunctionRef<void(Address, Address)> visit);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
