#include "verify/readable.hpp"

#include "closures/registry.hpp"
#include "gc/memory/chunk_map.hpp"
#include "gc/system/annotations.hpp"
#include "thunkery/detail/claim.hpp"
#include "thunkery/verify.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

/// The most words that a closure or frame here could have: 0 where none can start.
std::size_t room_at(Address address) {
  if (address % word_size != 0) return 0;
  if (const gc::Block* block = gc::find_block(address)) {
    const bool holds_any = block->holds_closures() || block->use == gc::BlockUse::stack;
    return holds_any ? (block->end() - address) / word_size : 0;
  }
  return registered_statics().contains(address) ? registered_statics().words_of(address) : 0;
}

}  // namespace

bool is_aligned(const Closure& closure) {
  const Alignment alignment = closure.info()->alignment;
  return !detail::needs_padding(alignment) ||
         (address_of(&closure) % 8 == 0) == (alignment == Alignment::even);
}

std::size_t size_within(const Closure& closure, std::size_t room) {
  const InfoTable& table = *closure.info();
  // The length is read only if it is inside, and added to only if that cannot wrap around.
  if (table.has_length() && (room < 2 || closure.length() / word_size > room)) return 0;
  return closure.size_in_words() <= room ? closure.size_in_words() : 0;
}

const Closure* readable_closure(Address address) {
  const std::size_t room = room_at(address);
  const auto can_read = [&](std::size_t words) {
    return words != 0 && words <= room && !gc::would_trap(address, words * word_size);
  };
  // The header says whether there is a length, and those two say how much more there is.
  if (!can_read(1) || !looks_like_info_ptr(*pointer_to<Word>(address))) return nullptr;
  const auto* closure = pointer_to<const Closure>(address);
  if (!is_aligned(*closure) || (closure->info()->has_length() && !can_read(2))) return nullptr;
  return can_read(size_within(*closure, room)) ? closure : nullptr;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
