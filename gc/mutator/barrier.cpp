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

/// The barrier for `write(Value* first)`, which sets `count` elements, and publishes each if the
/// second argument says that there are other threads.
void write_elements(Ref<Array> array, std::size_t start, std::size_t count, auto write) {
  if (start > array->size() || count > array->size() - start) {
    detail::throw_out_of_range(start, count, array->size());
  }
  if (!detail::is_in_a_generation(array)) detail::throw_immutable(array);
  if (count == 0) return;
  Value* first = array.closure()->fields() + start;
  gc::RememberedSet& remembered = remembered_set_of(gc::block_of(array.bits()));
  write(first, remembered.is_shared);
  if (!detail::is_young(array)) remembered.add_young_among({first, count});
}

}  // namespace

THK_EXPORT void thk_remember(const thk_value* slot) noexcept {
  gc::Block& block = gc::block_of(address_of(slot));
  remembered_set_of(block).add(block, *reinterpret_cast<const Value*>(slot));
}

void detail::remember_fields(const Closure& closure) {
  if (state_of(address_of(&closure)) != BlockState::old) return;
  closure.for_each_slot([](const Value& slot) {
    if (is_young(slot)) thk_remember(to_c(slot));
  });
}

void copy(Mutator& /*mutator*/, Ref<Array> array, std::size_t start,
          std::span<const Value> source) {
  write_elements(array, start, source.size(), [&](Value* first, bool is_shared) {
    if (!is_shared)
      return static_cast<void>(std::memmove(first, source.data(), source.size_bytes()));
    const bool backwards = std::less{}(source.data(), static_cast<const Value*>(first));
    for (std::size_t i = 0; i < source.size(); ++i) {
      const std::size_t at = backwards ? source.size() - 1 - i : i;
      detail::store_release(first[at], detail::load_acquire(source[at]));
    }
  });
}

void fill(Mutator& /*mutator*/, Ref<Array> array, std::size_t start, std::size_t count,
          Value value) {
  write_elements(array, start, count, [&](Value* first, bool is_shared) {
    if (!is_shared) return static_cast<void>(std::fill_n(first, count, value));
    for (const Value& slot : std::span{first, count}) detail::store_release(slot, value);
  });
}

}  // namespace thunkery::inline THUNKERY_VARIANT
