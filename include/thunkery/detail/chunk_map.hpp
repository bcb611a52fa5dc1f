// The state of the block that an address is in. core/barrier.h has the map.
#pragma once

#include <cstddef>
#include <cstdint>

#include "thunkery/core/barrier.h"
#include "thunkery/value.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

namespace detail {

inline constexpr std::size_t block_size = THK_BLOCK_SIZE;
inline constexpr std::size_t chunk_size = THK_CHUNK_SIZE;
inline constexpr std::size_t max_small_size = THK_MAX_SMALL_SIZE;

/// The part of a block's descriptor that fast paths read. While a block is condemned, its
/// generation is the one that its survivors will have.
enum class BlockState : std::uint8_t {
  no_closures = 0,  // free, or outside every heap
  young = THK_BLOCK_YOUNG,
  old = THK_BLOCK_OLD,
  evacuate = 4,
  mark = 8,
  condemned = evacuate | mark,
  /// A hint for prefetching, on condemned blocks only: see Block::parents_first.
  parents_first = 16,
  stacks = THK_BLOCK_STACKS,
};

constexpr BlockState operator|(BlockState a, BlockState b) {
  return static_cast<BlockState>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}
constexpr bool has(BlockState state, BlockState any_of) {
  return (static_cast<unsigned>(state) & static_cast<unsigned>(any_of)) != 0;
}

/// Any address will do, tagged or not.
[[gnu::always_inline]] inline BlockState& state_of(Address address) {
  return *reinterpret_cast<BlockState*>(thk_block_state(address));
}

inline bool is_young(Value value) { return thk_is_young(value); }

}  // namespace detail
}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
