// The slots behind Handle, Pin and StablePointer.
#pragma once

#include <cstddef>
#include <span>

#include "gc/memory/cell_pool.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// The slots lie in blocks that count as old, so the remembered set finds the young ones.
class HandleTable {
 public:
  enum class Lifetime : bool {
    /// Must be released before the heap is destroyed.
    scoped,
    /// Need not be, and has its bit set in its block's `occupied` bitmap.
    stable,
  };

  /// The slots of the latest `most_held_back` stable pointers to be freed are not used again.
  HandleTable(BlockPool& pool, std::size_t most_held_back)
      : cells_{pool, word_size, BlockUse::handles, BlockState::old},
        most_held_back_{most_held_back} {}

  /// Null if the table cannot grow.
  Value* acquire(Lifetime lifetime, Ceiling ceiling);
  void release(Value& slot, Lifetime lifetime);
  /// Releases a stable pointer whose token the embedder may still have.
  void retire(Value& slot);
  /// Any address in the block will do.
  static bool is_stable(const Block& block, const Value* slot);

  /// Requires an empty remembered set.
  void release_empty_blocks() { cells_.release_empty_blocks(); }

  [[nodiscard]] std::size_t scoped_count() const { return cells_.in_use() - stable_count_; }
  [[nodiscard]] const CellPool& cells() const { return cells_; }
  [[nodiscard]] const BlockList& blocks() const { return cells_.blocks(); }
  static std::span<Value> slots_of(const Block& block) {
    return {pointer_to<Value>(block.start), words_per_block};
  }

 private:
  CellPool cells_;
  /// It includes those that are held back.
  std::size_t stable_count_ = 0;
  std::size_t most_held_back_;
  /// A ring, whose oldest is at `retired_ % most_held_back_` once it is full.
  SideVector<Value*> held_back_;
  std::size_t retired_ = 0;
};

inline Value* HandleTable::acquire(Lifetime lifetime, Ceiling ceiling) {
  const Address slot = cells_.acquire(ceiling);
  if (slot == 0) return nullptr;
  if (lifetime == Lifetime::stable) {
    block_of(slot).occupied().set(word_in_block(slot));
    ++stable_count_;
  }
  return new (pointer_to<Value>(slot)) Value{};
}

inline void HandleTable::release(Value& slot, Lifetime lifetime) {
  const Address address = address_of(&slot);
  if (lifetime == Lifetime::stable) {
    block_of(address).occupied().reset(word_in_block(address));
    --stable_count_;
  }
  cells_.release(address);
}

inline void HandleTable::retire(Value& slot) {
  if (most_held_back_ == 0) return release(slot, Lifetime::stable);
  if (held_back_.size() < most_held_back_) held_back_.push_back(nullptr);
  block_of(address_of(&slot)).occupied().reset(word_in_block(address_of(&slot)));
  slot = {};
  if (Value* oldest = std::exchange(held_back_[retired_++ % most_held_back_], &slot))
    release(*oldest, Lifetime::stable);
}

inline bool HandleTable::is_stable(const Block& block, const Value* slot) {
  const Address address = address_of(slot);
  return block.use == BlockUse::handles && address % word_size == 0 &&
         block.occupied().test(word_in_block(address));
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
