// Allocating a closure of a run-time table and writing its fields in place. An interpreter's
// operands are roots already, so it need not gather them for make_closure(): it reads them once
// the room has been found.
#pragma once

#include <cassert>
#include <cstddef>
#include <optional>

#include "thunkery/array.hpp"
#include "thunkery/closure.hpp"
#include "thunkery/detail/claim.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// A new closure. Each field that holds a value must be given one before the next safe point, by
/// plain assignment: until then the closure is young, and needs no barrier.
struct Blank {
  Closure* closure;
  Value* fields;
};

namespace detail {
[[noreturn, gnu::cold]] void throw_not_blank(Info info, std::size_t size);
}

/// Allocates a Blank. `size` is the number of payload words of a fixed layout, or else the length.
/// Throws std::invalid_argument if it is not, or if the table is not a constructor's or an array's.
[[gnu::always_inline]] inline Blank make_blank(Site auto&& site, Info info, std::size_t size) {
  const auto point = detail::safe_point(site);
  const InfoTable& table = *info;
  if (table.kind > Kind::array || (!table.has_length() && table.payload_words != size)) {
    detail::throw_not_blank(info, size);
  }
  Closure* closure = nullptr;
  if (table.has_length()) {
    closure = detail::claim_sequence(point, info, table, size, Placement::movable);
    // The padding after the last byte is zero, however the closure was made.
    if (table.layout == Layout::bytes && size != 0) {
      closure->raw_fields()[(size - 1) / word_size] = 0;
    }
  } else {
    const Address room =
        detail::claim(point, detail::room_for(1 + size, table.alignment), Placement::movable);
    closure = Closure::create(detail::align_within(room, 1 + size, table.alignment), info);
  }
  return {closure, closure->fields()};
}

/// The fast path of make_blank() alone: it is no safe point and makes no call, so the caller may
/// keep its state in registers. If it gives nothing, save that state and call make_blank().
/// Requires a constructor with a fixed layout of `size` payload words.
[[gnu::always_inline]] inline std::optional<Blank> try_make_blank(Mutator& mutator, Info info,
                                                                  std::size_t size) {
  assert(info->kind == Kind::constructor && info->payload_words == size);
  Address start = 0;
  if (!thk_try_start(&mutator.registers(), info, size, &start)) return std::nullopt;
  return Blank{pointer_to<Closure>(start), pointer_to<Value>(start + word_size)};
}

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
