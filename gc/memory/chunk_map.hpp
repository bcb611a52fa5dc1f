// From an address to the descriptors of its chunk and block.
#pragma once

#include "gc/memory/block.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

inline Chunk*& chunk_entry(Address address) {
  return reinterpret_cast<Chunk*&>(thk_leaf_of(address)->chunks[thk_chunk_index(address)]);
}

/// Requires an address in a heap.
inline Block& block_of(Address address) {
  return chunk_entry(address)->blocks[block_in_chunk(address)];
}

/// Null unless the address is in a heap. Any address will do.
inline Block* find_block(Address address) {
  const Chunk* chunk = chunk_entry(address);
  // The map ignores the highest bits, so a wild address can reach another's entry.
  return chunk != nullptr && address - chunk->start < chunk_size ? &block_of(address) : nullptr;
}

/// The block that an address in a heap is in, or the first of a large closure's.
inline const Block& first_block_of(Address address) {
  while (block_of(address).use == BlockUse::large_tail) address -= block_size;
  return block_of(address);
}

/// False if the map could not grow.
[[nodiscard]] bool add_to_map(Chunk& chunk) noexcept;
void remove_from_map(const Chunk& chunk) noexcept;

/// Whether the word is part of a closure or, in a block that is being marked, of a survivor.
inline bool is_occupied(Address address) {
  return block_of(address).occupied().test(word_in_block(address));
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
