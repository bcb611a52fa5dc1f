// The cheap checks. They read a word only once a table has said that it is mapped.
#include "closures/registry.hpp"
#include "gc/memory/chunk_map.hpp"
#include "thunkery/closure.hpp"
#include "thunkery/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

bool is_among_closures(const Closure* closure) {
  const gc::Block* block = gc::find_block(address_of(closure));
  return block != nullptr && block->holds_closures() && address_of(closure) % word_size == 0;
}

}  // namespace

bool looks_like_info_ptr(Word word) { return registered_tables().contains(word); }

// The word may be in a hole, which AddressSanitizer has been told is free.
__attribute__((no_sanitize("address"))) bool looks_like_closure_ptr(Value value) {
  if (value.is_immediate()) return false;
  const Closure* closure = value.closure();
  if (!is_among_closures(closure)) return registered_statics().contains(value.address());
  Word header = *pointer_to<Word>(value.address());
  if (header % 2 != 0 && has(gc::state_of(value.bits()), gc::BlockState::evacuate)) {
    if (!is_among_closures(pointer_to<Closure>(header - 1))) return false;
    header = *pointer_to<Word>(header - 1);
  }
  return looks_like_info_ptr(header) && is_closure(Info { header } -> kind);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
