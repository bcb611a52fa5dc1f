// The process-wide map from an address to its block. The write barrier reads it inline.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace gc {
struct Chunk;
}

namespace detail {

inline constexpr std::size_t block_size = std::size_t{32} << 10U;
inline constexpr std::size_t chunk_size = std::size_t{2} << 20U;
/// A larger closure gets blocks of its own and is never copied.
inline constexpr std::size_t max_small_size = block_size / 2;

/// The part of a block's descriptor that fast paths read. While a block is condemned, its
/// generation is the one that its survivors will have.
enum class BlockState : std::uint8_t {
  no_closures = 0,  // free, or outside every heap
  young = 1,
  old = 2,
  evacuate = 4,
  mark = 8,
  condemned = evacuate | mark,
  /// A hint for prefetching, on condemned blocks only: see Block::parents_first.
  parents_first = 16,
  stacks = 32,
};

constexpr BlockState operator|(BlockState a, BlockState b) {
  return static_cast<BlockState>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}
constexpr bool has(BlockState state, BlockState any_of) {
  return (static_cast<unsigned>(state) & static_cast<unsigned>(any_of)) != 0;
}

/// Describes 4 GiB of addresses.
struct ChunkMapLeaf {
  static constexpr std::uint64_t span = std::uint64_t{1} << 32U;
  std::array<BlockState, span / block_size> states;
  std::array<gc::Chunk*, span / chunk_size> chunks;
  /// Each chunk's bitmap of the slots that are in the remembered set.
  std::array<std::uint64_t*, span / chunk_size> remembered;
};

/// With 32-bit words this is the whole map. With 64-bit words it stays empty and stands for every
/// missing leaf: the root holds distances from it, so a lookup needs no branch and cannot fault.
extern ChunkMapLeaf default_leaf;
extern std::array<std::atomic<Address>, word_size == 8 ? 1U << 16U : 1> leaf_distances;

inline std::size_t leaf_index(Address address) {
  return address / ChunkMapLeaf::span % leaf_distances.size();
}

inline ChunkMapLeaf& leaf_of(Address address) {
  if constexpr (word_size < 8) return default_leaf;
  const Address distance = leaf_distances[leaf_index(address)].load(std::memory_order_relaxed);
  return *pointer_to<ChunkMapLeaf>(address_of(&default_leaf) + distance);
}

/// Any address will do, tagged or not.
inline BlockState& state_of(Address address) {
  return leaf_of(address).states[static_cast<std::uint32_t>(address) / block_size];
}

inline std::size_t chunk_index(Address address) {
  return static_cast<std::uint32_t>(address) / chunk_size;
}

/// Requires a slot in a heap.
inline bool is_remembered(const Value& slot) {
  const Address address = address_of(&slot);
  const std::size_t word = address % chunk_size / word_size;
  std::uint64_t& cell = leaf_of(address).remembered[chunk_index(address)][word / 64];
  return (std::atomic_ref{cell}.load(std::memory_order_relaxed) >> word % 64 & 1U) != 0;
}

inline bool is_young(Value value) {
  return value.is_pointer() && has(state_of(value.bits()), BlockState::young);
}

}  // namespace detail
}  // namespace thunkery::inline THUNKERY_VARIANT
