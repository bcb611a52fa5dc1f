// Arrays of values, and of raw data such as bytes and unboxed doubles.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "thunkery/constructor.hpp"
#include "thunkery/detail/claim.hpp"
#include "thunkery/errors.hpp"
#include "thunkery/store.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// No closure's elements take more than this. A longer array throws std::length_error.
inline constexpr std::size_t max_array_bytes = std::numeric_limits<Word>::max() / 4;

namespace detail {

/// The payload of a closure with a length. Spans and references into it last until the next safe
/// point, unless the closure is pinned.
template <class Element, Layout TheLayout>
class Sequence : public OfKind<Kind::array> {
 public:
  static constexpr Layout layout = TheLayout;

  Sequence(const Sequence&) = delete;
  Sequence& operator=(const Sequence&) = delete;

  [[nodiscard]] std::size_t size() const {
    return layout == Layout::bytes ? length_ / sizeof(Element) : length_;
  }
  [[nodiscard]] std::span<Element> elements() const {
    return {pointer_to<Element>(address_of(this) + word_size), size()};
  }
  /// Throws std::out_of_range.
  [[nodiscard]] Element& at(std::size_t index) const {
    if (index >= size()) throw_out_of_range(index, 1, size());
    return elements()[index];
  }

 private:
  Word length_;
};

/// Allocates a closure with a length. Its elements are the caller's to fill in.
template <class Point, class... Arguments>
[[gnu::always_inline]] inline Closure* claim_sequence(const Point& point, Info info,
                                                      const InfoTable& table, std::size_t length,
                                                      Placement placement,
                                                      Arguments&... arguments) {
  if (length > max_array_bytes / (table.layout == Layout::values ? word_size : 1)) {
    throw_too_long(length);
  }
  const std::size_t words = Closure::words_for(table, length);
  const Address room = claim(point, room_for(words, table.alignment), placement, arguments...);
  return Closure::create(align_within(room, words, table.alignment), info, length);
}

}  // namespace detail

/// A mutable array of values. store(), copy() and fill() write it.
struct Array : detail::Sequence<const Value, Layout::values> {};

/// A mutable array that the collector never reads. Its elements are aligned to 8 bytes and are
/// written directly.
template <detail::RawType Element>
struct RawArray : detail::Sequence<Element, Layout::bytes> {};

using Bytes = RawArray<char>;

/// Allocates an array with every element set to `element`.
[[gnu::always_inline]] inline Ref<Array> make_array(Site auto&& site, std::size_t length,
                                                    Value element = {},
                                                    Placement placement = Placement::movable) {
  const Closure* closure =
      detail::claim_sequence(detail::safe_point(site), info_of<Array>(), detail::description<Array>,
                             length, placement, element);
  const auto array = Ref<Array>::to(closure);
  std::fill_n(const_cast<Value*>(array->elements().data()), length, element);
  if (placement == Placement::pinned) detail::remember_fields(*closure);
  return array;
}

/// Allocates an array of zeros.
template <detail::RawType Element>
[[gnu::always_inline]] inline Ref<RawArray<Element>> make_raw_array(
    Site auto&& site, std::size_t length, Placement placement = Placement::movable) {
  using T = RawArray<Element>;
  if (length > max_array_bytes / sizeof(Element)) detail::throw_too_long(length);
  const std::size_t bytes = length * sizeof(Element);
  const auto array = Ref<T>::to(detail::claim_sequence(detail::safe_point(site), info_of<T>(),
                                                       detail::description<T>, bytes, placement));
  std::memset(array->elements().data(), 0, (bytes + word_size - 1) / word_size * word_size);
  return array;
}

namespace detail {
/// Whether `data` is inside a heap, where a collection could move or free it.
inline bool is_in_a_heap(const void* data) {
  const Address address = address_of(data);
  return address <= std::numeric_limits<Word>::max() &&
         state_of(address) != BlockState::no_closures;
}
}  // namespace detail

/// Allocates a copy of `text`, which may itself lie in the heap.
Ref<Bytes> make_bytes(Site auto&& site, std::string_view text,
                      Placement placement = Placement::movable) {
  std::string saved;
  if (detail::is_in_a_heap(text.data())) text = saved.assign(text);
  const Ref<Bytes> bytes = make_raw_array<char>(site, text.size(), placement);
  text.copy(bytes->elements().data(), text.size());
  return bytes;
}

/// The contents, until the next safe point.
inline std::string_view view(Ref<Bytes> bytes) { return {bytes->elements().data(), bytes->size()}; }

// The three writers below throw std::out_of_range, before they change anything.

inline void store(Mutator& mutator, Ref<Array> array, std::size_t index, Value value) {
  store_slot(mutator, array, array->at(index), value);
}

/// Copies `source` into `array` from `start` on. They may overlap.
void copy(Mutator& mutator, Ref<Array> array, std::size_t start, std::span<const Value> source);

/// Sets `count` elements from `start` on.
void fill(Mutator& mutator, Ref<Array> array, std::size_t start, std::size_t count, Value value);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
