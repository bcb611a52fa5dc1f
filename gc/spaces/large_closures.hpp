// Closures that have a run of blocks to themselves.
#pragma once

#include "gc/memory/block_pool.hpp"
#include "thunkery/closure.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Until the block is first marked, a filler may come before the closure, to align it.
inline const Closure& large_closure_in(const Block& block) {
  const Address first = block.address_of_word(block.occupied().first_set());
  const bool is_padded = pointer_to<Closure>(first)->info()->kind == Kind::filler;
  return *pointer_to<Closure>(first + (is_padded ? word_size : 0));
}

/// Gives back the blocks that a large closure has been shrunk out of. If it is now small, its block
/// becomes an ordinary one, which can be emptied or filled. Requires a block that is in no list,
/// and none of whose slots is remembered.
inline void cut_to_fit(Block& block, BlockPool& pool) {
  const Closure& closure = large_closure_in(block);
  const std::size_t bytes = closure.size_in_words() * word_size;
  const Address end = address_of(&closure) + bytes;
  block.has_shrunk = false;
  block.large_bytes = end - block.start;
  pool.release_tail(block, blocks_for(block.large_bytes));
  block.occupied().clear();
  block.occupied_words = 0;
  block.occupy(address_of(&closure), end);
  if (bytes <= max_small_size) block.use = block.is_pinned ? BlockUse::pinned : BlockUse::small;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
