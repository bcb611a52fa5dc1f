#include "thunkery/static_closure.hpp"

#include <absl/strings/str_format.h>

#include <atomic>
#include <cstring>
#include <stdexcept>

#include "closures/caf.hpp"
#include "closures/interning.hpp"
#include "closures/process/address_space.hpp"
#include "closures/process/symbols.hpp"
#include "closures/registry.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

void check(const Closure& closure) {
  if (!registered_tables().contains(closure.info().header())) {
    throw std::invalid_argument{absl::StrFormat(
        "thunkery: the header %#x of a static closure is not a registered info table",
        closure.info().header())};
  }
  const Kind kind = closure.info()->kind;
  const bool has_started = is_thunk(kind) && !detail::is_unevaluated(closure.fields()[0]);
  // Of the library's own, only a big integer is mere bytes.
  const bool is_plain =
      kind == Kind::opaque ? closure.info()->layout == Layout::bytes : kind < Kind::ephemeron;
  if (has_started || !is_plain) {
    throw std::invalid_argument{absl::StrFormat(
        "thunkery: %s cannot be static: only constructors, arrays, functions and thunks that have "
        "not been forced can",
        closure.info()->name())};
  }
  closure.for_each_slot([&](const Value& slot) {
    if (slot.is_pointer() && detail::is_in_a_heap(slot.closure())) {
      throw std::invalid_argument{absl::StrFormat(
          "thunkery: field %d of a static %s points into a heap; statics point only to statics",
          &slot - closure.fields(), closure.info()->name())};
    }
  });
}

Address allocate(const InfoTable& table, std::size_t words) {
  const Address room = allocate_permanent(detail::room_for(words, table.alignment));
  return detail::align_within(room, words, table.alignment);
}

Value enrol(const Closure& closure) {
  registered_statics().add(address_of(&closure), closure.size_in_words());
  return closure.value();
}

const Closure& copy_of(const Closure& closure) {
  const std::size_t words = closure.size_in_words();
  const Address copy = allocate(*closure.info(), words);
  std::memcpy(pointer_to<void>(copy), &closure, words * word_size);
  return *pointer_to<Closure>(copy);
}

/// A thunk cannot be updated where every heap sees it, so a CAF stands for it.
Value publish(const Closure& closure) {
  const Value value = enrol(closure);
  const Kind kind = closure.info()->kind;
  if (!is_thunk(kind) || kind == Kind::reentrant) return value;
  static constinit std::atomic<Word> caf_count = 0;
  const Address room = allocate_permanent(detail::room_of<Caf>);
  return enrol(detail::Builder<Caf>::write(room, value, caf_count++));
}

}  // namespace

Value make_static_copy(const Closure& closure) {
  check(closure);
  return publish(copy_of(closure));
}

Value register_static(const Closure& closure) {
  if (detail::is_in_a_heap(&closure)) return make_static_copy(closure);
  check(closure);
  keep_loaded(address_of(&closure));
  // It then needs neither a copy nor a CAF.
  if (!compact_words && !is_thunk(closure.info()->kind)) return enrol(closure);
  const std::span<const Word> words{reinterpret_cast<const Word*>(&closure),
                                    closure.size_in_words()};
  return Value::from_bits(
      Description{Description::Of::emitted_static}.add(address_of(&closure)).add(words).intern([&] {
        return publish(compact_words ? copy_of(closure) : closure).bits();
      }));
}

Ref<Bytes> make_static_bytes(std::string_view text) {
  if (text.size() > max_array_bytes) detail::throw_too_long(text.size());
  const Info info = info_of<Bytes>();
  const Address start = allocate(*info, Closure::words_for(*info, text.size()));
  const auto bytes = Ref<Bytes>::to(Closure::create(start, info, text.size()));
  text.copy(bytes->elements().data(), text.size());
  return enrol(*bytes.closure()).as<Bytes>();
}

}  // namespace thunkery::inline THUNKERY_VARIANT
