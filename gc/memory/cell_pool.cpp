#include "gc/memory/cell_pool.hpp"

#include <cstring>
#include <utility>

namespace thunkery::inline THUNKERY_VARIANT::gc {

bool CellPool::grow(Ceiling ceiling) {
  Block* block = pool_.acquire(1, use_, ceiling);
  if (block == nullptr) return false;
  block->set_state(state_);
  blocks_.push_back(*block);
  for (std::size_t i = block_size / cell_bytes_; i-- > 0;) {
    add_to_free_list(block->start + i * cell_bytes_);
  }
  return true;
}

void CellPool::keep_free_cells_if(absl::FunctionRef<bool(const Block&)> is_kept) {
  for (Address cell = std::exchange(first_free_, 0); cell != 0;) {
    const Address current = std::exchange(cell, next_free(cell));
    if (is_kept(block_of(current))) add_to_free_list(current);
  }
}

void CellPool::compact(absl::FunctionRef<void(absl::FunctionRef<Address(Address)>)> for_each_cell) {
  // The first few blocks stay, and are pinned meanwhile to say so.
  std::size_t room = 0;
  for (Block& block : blocks_) {
    block.pins = room < in_use() ? 1 : 0;
    room += block_size / cell_bytes_;
  }
  keep_free_cells_if([](const Block& block) { return block.pins != 0; });
  for_each_cell([&](Address cell) {
    if (block_of(cell).pins != 0) return cell;
    const Address copy = acquire(Ceiling{0});
    std::memcpy(pointer_to<void>(copy), pointer_to<void>(cell), cell_bytes_);
    --block_of(cell).occupied_words;
    ++released_;
    return copy;
  });
  for (Block& block : blocks_) block.pins = 0;
  release_empty_blocks();
}

void CellPool::release_empty_blocks() {
  keep_free_cells_if([](const Block& block) { return block.occupied_words != 0; });
  BlockList all = std::exchange(blocks_, {});
  while (Block* block = all.pop_front()) {
    block->occupied_words != 0 ? blocks_.push_back(*block) : pool_.release(*block);
  }
  released_at_trim_ = released_;
}

void CellPool::trim() {
  const std::size_t cells_per_block = block_size / cell_bytes_;
  const std::size_t free_cells = blocks_.size() * cells_per_block - in_use();
  if (free_cells > cells_per_block &&
      released_ - released_at_trim_ > (free_cells + blocks_.size()) / 2) {
    release_empty_blocks();
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
