// The slow half of the write barrier, and the barrier for stores in bulk.
#include <algorithm>
#include <cstring>
#include <span>

#include "gc/heap_core.hpp"
#include "thunkery/array.hpp"
#include "thunkery/store.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

gc::RememberedSet& remembered_set_of(const gc::Block& block) {
  return block.chunk->heap->generations.remembered;
}

/// The slots that a store in bulk is to set, once it has been checked.
std::span<Value> elements_to_write(Ref<Array> array, std::size_t start, std::size_t count) {
  if (start > array->size() || count > array->size() - start) {
    detail::throw_out_of_range(start, count, array->size());
  }
  if (!detail::is_in_a_generation(array)) detail::throw_immutable(array);
  return {array.closure()->fields() + start, count};
}

}  // namespace

THK_EXPORT void thk_remember(const thk_value* slot) noexcept {
  gc::Block& block = gc::block_of(address_of(slot));
  remembered_set_of(block).add(block, gc::SlotGroup::of(*reinterpret_cast<const Value*>(slot)));
}

void detail::remember_fields(const Closure& closure) {
  if (state_of(address_of(&closure)) != BlockState::old) return;
  closure.for_each_slot([](const Value& slot) {
    if (is_young(slot)) thk_remember(to_c(slot));
  });
}

void copy(Mutator& /*mutator*/, Ref<Array> array, std::size_t start,
          std::span<const Value> source) {
  const std::span<Value> slots = elements_to_write(array, start, source.size());
  if (slots.empty()) return;
  gc::RememberedSet& remembered = remembered_set_of(gc::block_of(array.bits()));
  if (remembered.is_shared) {
    const bool backwards = std::less<const Value*>{}(source.data(), slots.data());
    for (std::size_t i = 0; i < source.size(); ++i) {
      const std::size_t at = backwards ? source.size() - 1 - i : i;
      detail::store_release(slots[at], detail::load_acquire(source[at]));
    }
  } else {
    std::memmove(slots.data(), source.data(), source.size_bytes());
  }
  if (!detail::is_young(array)) remembered.add_young_among(slots);
}

void fill(Mutator& /*mutator*/, Ref<Array> array, std::size_t start, std::size_t count,
          Value value) {
  const std::span<Value> slots = elements_to_write(array, start, count);
  gc::RememberedSet& remembered = remembered_set_of(gc::block_of(array.bits()));
  if (remembered.is_shared) {
    for (const Value& slot : slots) detail::store_release(slot, value);
  } else {
    std::fill(slots.begin(), slots.end(), value);
  }
  if (!detail::is_young(array) && detail::is_young(value)) remembered.add_all(slots);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
