// Cells of one size, cut from blocks. They are freed one by one, and move only in compact().
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <utility>

#include "gc/memory/block_pool.hpp"
#include "gc/memory/chunk_map.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// A free cell starts with the next one's address disguised as an immediate, so that tracing
/// passes over it. A block's `occupied_words` counts its cells in use.
class CellPool {
 public:
  CellPool(BlockPool& pool, std::size_t cell_bytes, BlockUse use, BlockState state)
      : pool_{pool}, cell_bytes_{cell_bytes}, use_{use}, state_{state} {}

  /// 0 if the pool cannot grow.
  Address acquire(Ceiling ceiling) {
    if (first_free_ == 0 && !grow(ceiling)) return 0;
    ++acquired_;
    ++block_of(first_free_).occupied_words;
    return std::exchange(first_free_, next_free(first_free_));
  }

  void release(Address cell) {
    add_to_free_list(cell);
    --block_of(cell).occupied_words;
    ++released_;
  }

  /// Requires that none of their slots is remembered.
  void release_empty_blocks();
  /// The same, if enough cells have come free to pay for looking.
  void trim();

  /// Whether a quarter of the blocks would do, and several would come free.
  [[nodiscard]] bool is_sparse() const {
    return in_use() * cell_bytes_ + block_size < blocks_.bytes() / 4;
  }
  /// `for_each_cell(relocate)` must call `relocate(Address)` on each cell in use, which returns
  /// where that now is.
  void compact(absl::FunctionRef<void(absl::FunctionRef<Address(Address)>)> for_each_cell);

  [[nodiscard]] Address first_free() const { return first_free_; }
  [[nodiscard]] std::size_t in_use() const { return acquired_ - released_; }
  [[nodiscard]] const BlockList& blocks() const { return blocks_; }

 private:
  /// Takes the free cells of other blocks off the list.
  void keep_free_cells_if(absl::FunctionRef<bool(const Block&)> is_kept);
  bool grow(Ceiling ceiling);
  static Address next_free(Address cell) { return pointer_to<Value>(cell)->address(); }
  void add_to_free_list(Address cell) {
    *pointer_to<Value>(cell) = Value::from_bits(static_cast<Word>(first_free_) | immediate_mask);
    first_free_ = cell;
  }

  BlockPool& pool_;
  std::size_t cell_bytes_;
  BlockUse use_;
  BlockState state_;
  BlockList blocks_;
  Address first_free_ = 0;
  // Running totals, so that each call changes one. They may wrap around.
  std::size_t acquired_ = 0;
  std::size_t released_ = 0;
  std::size_t released_at_trim_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
