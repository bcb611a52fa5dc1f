#include "gc/roots/handle_table.hpp"

#include <algorithm>
#include <utility>

#include "gc/memory/chunk_map.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

Value* HandleTable::acquire(Ceiling ceiling) {
  if (first_free_ == nullptr) {
    Block* block = pool_.acquire(1, BlockUse::handles, ceiling);
    if (block == nullptr) return nullptr;
    block->set_state(BlockState::old);
    blocks_.push_back(*block);
    const std::span<Value> slots = slots_of(*block);
    std::for_each(slots.rbegin(), slots.rend(), [&](Value& slot) { add_to_free_list(slot); });
  }
  Value* slot = first_free_;
  first_free_ = pointer_to<Value>(slot->address());
  *slot = Value{};
  ++block_of(address_of(slot)).occupied_words;
  return slot;
}

void HandleTable::release(Value& slot) {
  add_to_free_list(slot);
  --block_of(address_of(&slot)).occupied_words;
}

void HandleTable::release_empty_blocks() {
  for (Value* slot = std::exchange(first_free_, nullptr); slot != nullptr;) {
    Value& current = *std::exchange(slot, pointer_to<Value>(slot->address()));
    if (block_of(address_of(&current)).occupied_words != 0) add_to_free_list(current);
  }
  BlockList all = std::exchange(blocks_, {});
  while (Block* block = all.pop_front()) {
    block->occupied_words != 0 ? blocks_.push_back(*block) : pool_.release(*block);
  }
}

std::size_t HandleTable::in_use() const {
  std::size_t count = 0;
  for (const Block& block : blocks_) count += block.occupied_words;
  return count;
}

void HandleTable::add_to_free_list(Value& slot) {
  slot = Value::from_bits(static_cast<Word>(address_of(first_free_)) | immediate_mask);
  first_free_ = &slot;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
