#include "thunkery/reshape.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "closures/errors.hpp"
#include "gc/spaces/remembered_set.hpp"
#include "thunkery/store.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

/// Whether `info` reads the first fields of a closure as its own table does.
bool describes_start_of(const Closure& closure, Info info) {
  const InfoTable& own = *closure.info();
  if (info->alignment != own.alignment) return false;
  if (own.has_length() || info->has_length()) return info->layout == own.layout;
  if (info->payload_words > own.payload_words) return false;
  // A fixed layout is read from the header alone.
  Word header = 0;
  const Closure& model = *Closure::create(address_of(&header), info);
  for (std::size_t i = 0; i < info->payload_words; ++i) {
    if (model.holds_value(i) != closure.holds_value(i)) return false;
  }
  return true;
}

/// Disposes of the words that a closure has lost, given how many it had.
void abandon_tail(const Closure& closure, std::size_t words_before) {
  const Address start = address_of(&closure);
  const Address tail = start + closure.size_in_words() * word_size;
  const Address end = start + words_before * word_size;
  for (Address word = tail; word < end; word += word_size) {
    gc::RememberedSet::remove(*pointer_to<Value>(word));
  }
  // Invariant [walkable]. A large closure occupies only its first block; past that, one filler
  // lets the verifier see a write at the new end.
  const Address first_block_end = (start / gc::block_size + 1) * gc::block_size;
  const Address fillers_end = std::min(end, std::max(first_block_end, tail + word_size));
  for (Address word = tail; word < fillers_end; word += word_size) {
    Closure::create(word, info_of<detail::Filler>());
  }
  if (gc::Block& block = gc::block_of(start); block.use == gc::BlockUse::large && tail != end)
    block.has_shrunk = true;
}

}  // namespace

void change_constructor(Mutator& /*mutator*/, Value closure, Info info) {
  const auto refuse = [&](const char* reason) {
    throw std::invalid_argument{absl::StrFormat("thunkery: %s cannot become %s: %s",
                                                name_of(closure), info->name(), reason)};
  };
  if (closure.is_immediate() || closure.closure()->info()->kind != Kind::constructor ||
      info->kind != Kind::constructor) {
    refuse("both must be constructors");
  }
  if (!detail::is_in_a_generation(closure)) detail::throw_immutable(closure);
  const Closure& changed = *closure.closure();
  if (info->tag != changed.info()->tag) {
    refuse("pointers to it would have the wrong tag; make both tables changeable");
  }
  if (!describes_start_of(changed, info)) refuse("that layout is not the start of its own");

  const std::size_t words_before = changed.size_in_words();
  abandon_tail(*Closure::create(closure.address(), info), words_before);
}

void shrink(Mutator& /*mutator*/, Value closure, std::size_t length) {
  if (closure.is_immediate() || closure.closure()->info()->kind > Kind::array ||
      !closure.closure()->info()->has_length()) {
    throw std::invalid_argument{
        absl::StrFormat("thunkery: %s has no length to shrink", name_of(closure))};
  }
  if (!detail::is_in_a_generation(closure)) detail::throw_immutable(closure);
  const Closure& shrunk = *closure.closure();
  if (length > shrunk.length()) detail::throw_out_of_range(0, length, shrunk.length());

  const std::size_t words_before = shrunk.size_in_words();
  Closure::create(closure.address(), shrunk.info(), length);
  if (shrunk.info()->layout == Layout::bytes) {
    std::memset(reinterpret_cast<char*>(shrunk.raw_fields()) + length, 0,
                shrunk.field_count() * word_size - length);
  }
  abandon_tail(shrunk, words_before);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
