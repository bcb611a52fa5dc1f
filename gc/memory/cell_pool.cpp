#include "gc/memory/cell_pool.hpp"
#include <cstring>
#include <utility>
#include "gc/memory/chunk_map.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

Address next_free(Address cell) { return pointer_to<Value>(cell)->address(); }

}  // namespace

Address CellPool::acquire(Ceiling ceiling) {
  if (first_free_ == 0) {
    Block* block = pool_.acquire(1, use_, ceiling);
    if (block == nullptr) return 0;
    block->set_state(state_);
    blocks_.push_back(*block);
    for (std::size_t i = block_size / cell_bytes_; i-- > 0;) {
      add_to_free_list(block->start + i * cell_bytes_);
    }
  }
  ++in_use_;
  ++block_of(first_free_).occupied_words;
  return std::exchange(first_free_, next_free(first_free_));
}

void CellPool::release(Address cell) {
  add_to_free_list(cell);
  --block_of(cell).occupied_words;
  --in_use_;
  ++released_since_trim_;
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
    block.pins = room < in_use_ ? 1 : 0;
    room += block_size / cell_bytes_;
  }
  keep_free_cells_if([](const Block& block) { return block.pins != 0; });
  for_each_cell([&](Address cell) {
    if (block_of(cell).pins != 0) return cell;
    const Address copy = acquire(Ceiling{0});
    std::memcpy(pointer_to<void>(copy), pointer_to<void>(cell), cell_bytes_);
    --block_of(cell).occupied_words;
    --in_use_;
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
  released_since_trim_ = 0;
}

void CellPool::trim() {
  const std::size_t cells_per_block = block_size / cell_bytes_;
  const std::size_t free_cells = blocks_.size() * cells_per_block - in_use_;
  if (free_cells > cells_per_block && released_since_trim_ > (free_cells + blocks_.size()) / 2) {
    release_empty_blocks();
  }
}

void CellPool::add_to_free_list(Address cell) {
  *pointer_to<Value>(cell) = Value::from_bits(static_cast<Word>(first_free_) | immediate_mask);
  first_free_ = cell;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
