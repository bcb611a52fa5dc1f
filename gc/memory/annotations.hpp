// Telling AddressSanitizer and Valgrind which of the heap's memory is free.
#pragma once

#include <cstddef>
#include "gc/memory/block.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Each does nothing unless the process runs under one of the two.
void mark_free(Address start, std::size_t bytes) noexcept;
void mark_in_use(Address start, std::size_t bytes) noexcept;
void mark_holes_free(const Block& block) noexcept;

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
