// The untyped view of a closure, and the one place where layouts are decoded.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "thunkery/info_table.hpp"
#include "thunkery/value.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// A header word and the payload after it. A stack frame has the same form.
class Closure {
 public:
  Closure(const Closure&) = delete;
  Closure& operator=(const Closure&) = delete;

  /// Starts a closure in raw memory. The caller fills in the payload.
  static Closure* create(Address address, Info info) {
    thk_write_header(address, info);
    return pointer_to<Closure>(address);
  }
  /// The same for a layout with a length.
  static Closure* create(Address address, Info info, std::size_t length) {
    Closure* closure = create(address, info);
    *closure->word(1) = static_cast<Word>(length);
    return closure;
  }

  /// The size, header included, of a closure with this table and length.
  static constexpr std::size_t words_for(const InfoTable& table, std::size_t length) {
    if (!table.has_length()) return std::size_t{1} + table.payload_words;
    if (table.layout == Layout::values) return 2 + length;
    return 2 + length / word_size + (length % word_size != 0 ? 1 : 0);
  }

  /// How many fields of a fixed layout hold values.
  static std::size_t count_values(const InfoTable& table) {
    if (table.layout == Layout::pointers_first) return table.details().pointer_count;
    std::size_t count = 0;
    for (std::size_t i = 0; 32 * i < table.payload_words; ++i) {
      count += static_cast<std::size_t>(std::popcount(bitmap_of(table)[i]));
    }
    return count;
  }

  [[nodiscard]] Info info() const { return Info{header_}; }
  /// A correctly tagged pointer to this closure.
  [[nodiscard]] Value value() const { return Value::pointer(this, info()->tag); }

  /// In elements or bytes. Requires a layout with a length.
  [[nodiscard]] std::size_t length() const { return *word(1); }
  [[nodiscard]] std::size_t size_in_words() const {
    return words_for(*info(), info()->has_length() ? length() : 0);
  }

  /// The fields are the words after the header and the length, if any.
  [[nodiscard]] std::size_t field_count() const { return size_in_words() - first_field(); }
  [[nodiscard]] Word* raw_fields() const { return word(first_field()); }
  [[nodiscard]] Value* fields() const { return slot(first_field()); }

  /// Whether field `index` exists and holds a value, not raw bits.
  [[nodiscard]] bool holds_value(std::size_t index) const {
    const InfoTable& table = *info();
    if (table.fits_mask()) [[likely]] {
      return index < InfoTable::mask_words && (table.pointer_mask >> index & 1U) != 0;
    }
    switch (table.layout) {
      case Layout::pointers_first:
        return index < table.details().pointer_count;
      case Layout::bitmap:
        return index < table.payload_words &&
               (bitmap_of(table)[index / 32] >> index % 32 & 1U) != 0;
      case Layout::values:
        return index < length();
      case Layout::bytes:
        return false;
    }
    __builtin_unreachable();
  }

  /// Calls `visit(Value&)` on every field that holds a value, last first: a tracer that stacks
  /// them then takes them in order.
  template <class Visit>
  [[gnu::always_inline]] void for_each_slot(Visit&& visit) const {
    const InfoTable& table = *info();
    if (table.fits_mask()) [[likely]] {
      for_each_in_mask(slot(1), table.pointer_mask, visit);
      return;
    }
    switch (table.layout) {
      case Layout::pointers_first:
        for (std::size_t i = table.details().pointer_count; i-- > 0;) visit(*slot(1 + i));
        return;
      case Layout::bitmap:
        for (std::size_t i = (table.payload_words + 31U) / 32; i-- > 0;) {
          for_each_in_mask(slot(1 + 32 * i), bitmap_of(table)[i], visit);
        }
        return;
      case Layout::values:
        for (std::size_t i = length(); i-- > 0;) visit(*slot(2 + i));
        return;
      case Layout::bytes:
        return;
    }
  }

  // During a collection, a header with bit 0 set is the address of the closure's copy.
  [[nodiscard]] bool is_forwarded() const { return (header_ & 1U) != 0; }
  [[nodiscard]] Closure* forwarded() const { return pointer_to<Closure>(header_ - 1); }
  void forward_to(const Closure* copy) { header_ = static_cast<Word>(address_of(copy)) + 1; }

 private:
  [[nodiscard]] Word* word(std::size_t index) const {
    return pointer_to<Word>(address_of(this) + index * word_size);
  }
  [[nodiscard]] Value* slot(std::size_t index) const {
    return pointer_to<Value>(address_of(this) + index * word_size);
  }
  [[nodiscard]] std::size_t first_field() const { return info()->has_length() ? 2 : 1; }

  static const std::uint32_t* bitmap_of(const InfoTable& table) {
    return table.fits_mask() ? &table.pointer_mask : table.details().bitmap;
  }

  template <class Visit>
  [[gnu::always_inline]] static void for_each_in_mask(Value* slots, std::uint32_t mask,
                                                      Visit& visit) {
    while (mask != 0) {
      const auto last = static_cast<unsigned>(31 - std::countl_zero(mask));
      mask ^= 1U << last;
      visit(slots[last]);
    }
  }

  Word header_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
