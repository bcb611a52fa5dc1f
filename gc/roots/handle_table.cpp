#include "gc/roots/handle_table.hpp"

#include <algorithm>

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
  ++in_use_;
  return slot;
}

void HandleTable::release(Value& slot) {
  add_to_free_list(slot);
  --in_use_;
}

void HandleTable::add_to_free_list(Value& slot) {
  slot = Value::from_bits(static_cast<Word>(address_of(first_free_)) | immediate_mask);
  first_free_ = &slot;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
