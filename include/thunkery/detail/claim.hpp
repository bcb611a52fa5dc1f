// The allocation fast path: bump, compare, branch.
#pragma once

#include <cstddef>
#include <span>

#include "thunkery/constructor.hpp"
#include "thunkery/detail/chunk_map.hpp"
#include "thunkery/safe_point.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

enum class Placement : bool {
  movable,
  /// The closure keeps its address for life. It costs more, and only a major collection frees it.
  pinned,
};

namespace detail {

[[gnu::cold]] Address claim_slowly(Mutator& mutator, std::span<Value> kept, std::size_t bytes,
                                   Placement placement, Interrupts interrupts);

/// A pinned closure is born old, so its first fields must be remembered like later stores.
void remember_fields(const Closure& closure);

/// Returns `bytes` of raw memory, which must hold closures by the next safe point.
template <class Point, class... Arguments>
[[gnu::always_inline]] inline Address claim(const Point& point, std::size_t bytes,
                                            Placement placement, Arguments&... arguments) {
  Registers& registers = point.mutator.registers();
  const Address start = registers.hp;
  const auto& limit =
      Point::interrupts == Interrupts::served ? registers.limit : registers.quiet_limit;
  if (placement == Placement::movable && bytes <= max_small_size &&
      start + bytes <= limit.load(std::memory_order_relaxed)) [[likely]] {
    registers.hp = start + bytes;
    __builtin_prefetch(pointer_to<void>(start + prefetch_distance), 1);
    return start;
  }
  return call_spilling<claim_slowly>(point, Variables<Arguments...>{arguments...}, bytes, placement,
                                     Point::interrupts);
}

constexpr bool needs_padding(Alignment alignment) {
  return word_size < 8 && alignment != Alignment::any;
}

/// The room that a closure of `words` takes: one word more if it has to be aligned.
constexpr std::size_t room_for(std::size_t words, Alignment alignment) {
  return (words + (needs_padding(alignment) ? 1 : 0)) * word_size;
}

/// Where a closure goes in the room made for it. The spare word becomes a filler.
inline Address align_within(Address room, std::size_t words, Alignment alignment) {
  if (!needs_padding(alignment)) return room;
  const bool aligned = (room % 8 == 0) == (alignment == Alignment::even);
  Closure::create(aligned ? room + words * word_size : room, info_of<Filler>());
  return aligned ? room : room + word_size;
}

}  // namespace detail
}  // namespace thunkery::inline THUNKERY_VARIANT
