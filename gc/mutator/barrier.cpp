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

/// The barrier for `write(Value* first)`, which sets `count` elements.
void write_elements(Ref<Array> array, std::size_t start, std::size_t count, auto write) {
  if (start > array->size() || count > array->size() - start) {
    detail::throw_out_of_range(start, count, array->size());
  }
  if (!detail::is_in_a_generation(array)) detail::throw_immutable(array);
  if (count == 0) return;
  Value* first = array.closure()->fields() + start;
  write(first);
  if (!detail::is_young(array)) {
    remembered_set_of(gc::block_of(array.bits())).add_young_among({first, count});
  }
}

}  // namespace

void detail::remember(const Value& slot) noexcept {
  gc::Block& block = gc::block_of(address_of(&slot));
  remembered_set_of(block).add(block, slot);
}

void detail::remember_fields(const Closure& closure) {
  if (state_of(address_of(&closure)) != BlockState::old) return;
  closure.for_each_slot([](const Value& slot) {
    if (is_young(slot)) remember(slot);
  });
}

void copy(Mutator& /*mutator*/, Ref<Array> array, std::size_t start,
          std::span<const Value> source) {
  write_elements(array, start, source.size(),
                 [&](Value* first) { std::memmove(first, source.data(), source.size_bytes()); });
}

void fill(Mutator& /*mutator*/, Ref<Array> array, std::size_t start, std::size_t count,
          Value value) {
  write_elements(array, start, count, [&](Value* first) { std::fill_n(first, count, value); });
}

}  // namespace thunkery::inline THUNKERY_VARIANT
