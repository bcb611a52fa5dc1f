// The cheap checks. They read a word only once a table has said that it is mapped.
#include "closures/registry.hpp"
#include "gc/memory/chunk_map.hpp"
#include "thunkery/closure.hpp"
#include "thunkery/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

bool looks_like_info_ptr(Word word) { return registered_tables().contains(word); }

bool looks_like_closure_ptr(Value value) {
  if (value.is_immediate()) return false;
  const gc::Block* block = gc::find_block(value.address());
  if (block == nullptr) return registered_statics().contains(value.address());
  if (!block->holds_closures()) return false;

  const Closure& closure = *value.closure();
  if (closure.is_forwarded()) return has(block->state(), gc::BlockState::condemned);
  return looks_like_info_ptr(closure.info().header()) && is_closure(closure.info()->kind);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
