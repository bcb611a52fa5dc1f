// The allocation fast path: bump, compare, branch.
#pragma once

#include <cstddef>
#include <span>

#include "thunkery/constructor.hpp"
#include "thunkery/detail/chunk_map.hpp"
#include "thunkery/safe_point.hpp"

#pragma GCC visibility push(default)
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
  if (placement == Placement::movable &&
      thk_has_room(&registers, start, bytes, Point::interrupts == Interrupts::served)) [[likely]] {
    return thk_bump(&registers, start, bytes);
  }
  return call_spilling<claim_slowly>(point, Variables<Arguments...>{arguments...}, bytes, placement,
                                     Point::interrupts);
}

constexpr bool needs_padding(Alignment alignment) {
  return THK_NEEDS_PADDING(static_cast<int>(alignment));
}

constexpr std::size_t room_for(std::size_t words, Alignment alignment) {
  return THK_ROOM_FOR(words, static_cast<int>(alignment));
}

inline Address align_within(Address room, std::size_t words, Alignment alignment) {
  return thk_align_within(room, words, static_cast<unsigned>(alignment));
}

}  // namespace detail
}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
