#include "gc/roots/handle_table.hpp"
#include "gc/memory/chunk_map.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

Value* HandleTable::acquire(Lifetime lifetime, Ceiling ceiling) {
  const Address slot = cells_.acquire(ceiling);
  if (slot == 0) return nullptr;
  if (lifetime == Lifetime::stable) {
    block_of(slot).occupied().set(word_in_block(slot));
    ++stable_count_;
  }
  return new (pointer_to<Value>(slot)) Value{};
}

void HandleTable::release(Value& slot, Lifetime lifetime) {
  const Address address = address_of(&slot);
  if (lifetime == Lifetime::stable) {
    block_of(address).occupied().reset(word_in_block(address));
    --stable_count_;
  }
  cells_.release(address);
}

bool HandleTable::is_stable(const Block& block, const Value* slot) {
  const Address address = address_of(slot);
  return block.use == BlockUse::handles && address % word_size == 0 &&
         block.occupied().test(word_in_block(address));
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
