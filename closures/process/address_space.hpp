// Memory that a Value can address. With compact words that is only the lowest 4 GiB.
#pragma once

#include <cstddef>

#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

inline constexpr bool uses_low_region = word_size < sizeof(Address);

enum class Pages : bool { small, huge };

/// Maps `count` adjacent, aligned, zeroed chunks. Returns 0 on failure.
Address map_chunks(std::size_t count, Pages pages) noexcept;
void unmap_chunks(Address start, std::size_t count) noexcept;

/// Only advice: without huge pages the heap works, more slowly.
void advise(Address start, std::size_t chunks, Pages pages) noexcept;
/// Has the pages there before they are touched. It changes no byte, and an old kernel ignores it.
void fault_in(Address start, std::size_t bytes) noexcept;
/// Gives back the pages that lie wholly in the range, unless they are locked.
void discard_pages(Address start, std::size_t bytes) noexcept;

/// Memory for tables and statics, aligned to 8 and never freed. Throws HeapExhausted.
Address allocate_permanent(std::size_t bytes);
/// All that it has given out.
std::size_t permanent_bytes() noexcept;

}  // namespace thunkery::inline THUNKERY_VARIANT
