// The slots behind Handle and Pin.
#pragma once

#include <cstddef>
#include <span>

#include "gc/memory/block_pool.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// The slots lie in blocks that count as old, so the remembered set finds the young ones. A free
/// slot holds the next one's address disguised as an immediate, so tracing passes over it.
class HandleTable {
 public:
  explicit HandleTable(BlockPool& pool) : pool_{pool} {}

  /// Null if the table cannot grow.
  Value* acquire(Ceiling ceiling);
  void release(Value& slot);

  /// Requires an empty remembered set.
  void release_empty_blocks();

  [[nodiscard]] std::size_t in_use() const;
  [[nodiscard]] const BlockList& blocks() const { return blocks_; }
  static std::span<Value> slots_of(const Block& block) {
    return {pointer_to<Value>(block.start), words_per_block};
  }

 private:
  void add_to_free_list(Value& slot);

  BlockPool& pool_;
  BlockList blocks_;
  Value* first_free_ = nullptr;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
