// The slow half of the write barrier, and the barrier for stores in bulk.
#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "gc/heap_core.hpp"
#include "thunkery/array.hpp"
#include "thunkery/store.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

struct Destination {
  std::span<Value> slots;
  bool is_old;
};

Destination destination(Ref<Array> array, std::size_t start, std::size_t count) {
  if (start > array->size() || count > array->size() - start) {
    detail::throw_out_of_range(start, count, array->size());
  }
  const gc::BlockState state = gc::state_of(array.bits());
  if (state == gc::BlockState::no_closures) detail::throw_immutable(array);
  return {{array.closure()->fields() + start, count}, state == gc::BlockState::old};
}

void remember_if_young(const Value& slot) {
  if (detail::is_young(slot)) detail::remember(slot);
}

}  // namespace

void detail::remember(const Value& slot) noexcept {
  gc::Block& block = gc::block_of(address_of(&slot));
  block.chunk->heap->generations.remembered.add(block, slot);
}

void detail::flush_store_buffer(Registers& registers) noexcept {
  const std::size_t count = std::exchange(registers.buffered_stores, 0);
  for (const Value* slot : std::span{registers.store_buffer}.first(count)) remember(*slot);
}

void detail::remember_fields(const Closure& closure) {
  if (state_of(address_of(&closure)) == BlockState::old) closure.for_each_slot(remember_if_young);
}

void copy(Mutator& /*mutator*/, Ref<Array> array, std::size_t start,
          std::span<const Value> source) {
  const auto [slots, is_old] = destination(array, start, source.size());
  if (slots.empty()) return;
  std::memmove(slots.data(), source.data(), slots.size_bytes());
  if (is_old) std::for_each(slots.begin(), slots.end(), remember_if_young);
}

void fill(Mutator& /*mutator*/, Ref<Array> array, std::size_t start, std::size_t count,
          Value value) {
  const auto [slots, is_old] = destination(array, start, count);
  std::fill(slots.begin(), slots.end(), value);
  if (is_old && detail::is_young(value))
    std::for_each(slots.begin(), slots.end(), detail::remember);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
