#include <absl/container/flat_hash_map.h>

#include <span>
#include <utility>
#include <vector>

#include "errors.hpp"
#include "marshal/big_endian.hpp"
#include "marshal/format.hpp"
#include "marshal/marshal.hpp"
#include "values/raw.hpp"

namespace ocamlrun {
namespace {

/// Nothing moves while it works, so it knows a block by its address.
class Writer {
 public:
  explicit Writer(MarshalOptions options) : options_{options} {}

  std::string write_all(Value root) {
    write(root);
    while (!pending_.empty()) {
      std::span<const Value>& fields = pending_.back();
      const Value next = fields.front();
      fields = fields.subspan(1);
      if (fields.empty()) pending_.pop_back();
      write(next);
    }
    return header() + data_;
  }

 private:
  using Code = wire::Code;

  /// The most fields in a block on a machine of 32 bits.
  static constexpr std::size_t max_size32 = (std::size_t{1} << 22U) - 1;

  [[nodiscard]] std::string header() const {
    std::string bytes;
    if (std::in_range<std::uint32_t>(data_.size() | words32_ | words64_)) {
      for (const std::size_t n :
           {std::size_t{wire::small_magic}, data_.size(), numbers_.size(), words32_, words64_}) {
        append_big_endian<std::uint32_t>(bytes, n);
      }
      return bytes;
    }
    require_for_32_bits(false, "object too big to be");
    for (const std::size_t n :
         {std::size_t{wire::big_magic} << 32U, data_.size(), numbers_.size(), words64_}) {
      append_big_endian<std::uint64_t>(bytes, n);
    }
    return bytes;
  }

  void require_for_32_bits(bool fits, const char* what) const {
    if (fits || !options_.fits_32_bits) return;
    throw_failure(std::string{"output_value: "} + what + " read back on 32-bit platform");
  }

  void put_byte(auto byte) { data_ += static_cast<char>(byte); }

  /// Writes the code and the number, if the number fits a `T`.
  template <class T>
  bool try_put(Code code, std::integral auto n) {
    if (!std::in_range<T>(n)) return false;
    put_byte(code);
    append_big_endian<T>(data_, n);
    return true;
  }

  void put_length(std::size_t n, Code code8, Code code32, Code code64) {
    try_put<std::uint8_t>(code8, n) || try_put<std::uint32_t>(code32, n) ||
        try_put<std::uint64_t>(code64, n);
  }

  void put_reals(std::span<const double> reals) {
    data_.append(reinterpret_cast<const char*>(reals.data()), reals.size_bytes());
  }

  /// Counts a block that has this many words, besides its header, on each kind of machine.
  void count(std::size_t words32, std::size_t words64) {
    words32_ += 1 + words32;
    words64_ += 1 + words64;
  }

  void write(Value value) {
    value = without_forward(value);
    if (value.is_immediate()) return write_integer(value.as_integer());
    if (size_of(value) == 0) return write_header(tag_of(value), 0);
    if (write_if_seen(value)) return;

    switch (tag_of(value)) {
      case BlockTag::string:
        return write_string(text_of(value));
      case BlockTag::real:
        return write_real(unbox<double>(value));
      case BlockTag::real_array:
        return write_reals(reals_of(value));
      case BlockTag::custom:
        if (visit_boxed_integer(value, [&](auto box) { write_boxed(box); })) return;
        throw_invalid_argument("output_value: abstract value (Custom)");
      case BlockTag::abstract:
        throw_invalid_argument("output_value: abstract value (Abstract)");
      case BlockTag::function:
        throw_invalid_argument("output_value: functional value");
      default:
        write_header(tag_of(value), size_of(value));
        count(size_of(value), size_of(value));
        pending_.push_back(fields_of(value));
    }
  }

  /// A forced lazy value is written as its result, unless that could be mistaken for a lazy value
  /// or be unboxed in an array.
  static Value without_forward(Value value) {
    if (!has_tag(value, BlockTag::forward)) return value;
    const Value result = field_at(value, 0);
    const bool is_ambiguous = has_tag(result, BlockTag::forward) ||
                              has_tag(result, BlockTag::lazy) || has_tag(result, BlockTag::real);
    return is_ambiguous ? value : result;
  }

  bool write_if_seen(Value block) {
    if (!options_.keeps_sharing) return false;
    const auto [entry, is_new] = numbers_.try_emplace(block.bits(), numbers_.size());
    if (is_new) return false;
    const std::size_t distance = numbers_.size() - entry->second;
    return try_put<std::uint8_t>(Code::shared8, distance) ||
           try_put<std::uint16_t>(Code::shared16, distance) ||
           try_put<std::uint32_t>(Code::shared32, distance) ||
           try_put<std::uint64_t>(Code::shared64, distance);
  }

  void write_integer(Int n) {
    if (n >= 0 && n < wire::short_integer) return put_byte(wire::short_integer + n);
    if (try_put<std::int8_t>(Code::integer8, n) || try_put<std::int16_t>(Code::integer16, n))
      return;
    // A machine of 32 bits has integers of 31.
    const bool fits = std::in_range<std::int32_t>(2 * n);
    require_for_32_bits(fits, "integer cannot be");
    fits ? try_put<std::int32_t>(Code::integer32, n) : try_put<std::int64_t>(Code::integer64, n);
  }

  void write_header(BlockTag tag, std::size_t size) {
    const auto number = static_cast<std::size_t>(tag);
    if (number < 16 && size < 8) return put_byte(wire::short_block | size << 4U | number);
    require_for_32_bits(size <= max_size32, "array cannot be");
    try_put<std::uint32_t>(Code::block32, ocaml_header(tag, size)) ||
        try_put<std::uint64_t>(Code::block64, ocaml_header(tag, size));
  }

  void write_string(std::string_view text) {
    require_for_32_bits(text.size() / 4 < max_size32, "string cannot be");
    if (text.size() < wire::short_string) {
      put_byte(wire::short_string + text.size());
    } else {
      put_length(text.size(), Code::string8, Code::string32, Code::string64);
    }
    data_ += text;
    count(text.size() / 4 + 1, text.size() / 8 + 1);
  }

  void write_real(double x) {
    put_byte(Code::real_little);
    put_reals({&x, 1});
    count(2, 1);
  }

  void write_reals(std::span<const double> reals) {
    require_for_32_bits(2 * reals.size() <= max_size32, "float array cannot be");
    put_length(reals.size(), Code::reals8_little, Code::reals32_little, Code::reals64_little);
    put_reals(reals);
    count(2 * reals.size(), reals.size());
  }

  template <class T>
  void write_boxed(T box) {
    put_byte(Code::custom);
    data_ += {'_', T::letter, '\0'};
    bool is_narrow = std::same_as<T, Int32>;
    if constexpr (std::same_as<T, Nativeint>) {
      is_narrow = std::in_range<std::int32_t>(box.n);
      put_byte(is_narrow ? wire::NativeWidth::bits32 : wire::NativeWidth::bits64);
    }
    is_narrow ? append_big_endian<std::int32_t>(data_, box.n)
              : append_big_endian<std::int64_t>(data_, box.n);
    count(std::same_as<T, Int64> ? 3 : 2, 2);
  }

  MarshalOptions options_;
  std::string data_;
  /// The fields that are yet to be written, of each block that has been begun.
  std::vector<std::span<const Value>> pending_;
  /// Blocks are numbered as they are first met.
  absl::flat_hash_map<Word, std::size_t> numbers_;
  std::size_t words32_ = 0;
  std::size_t words64_ = 0;
};

}  // namespace

std::string marshal(Value value, MarshalOptions options) {
  return Writer{options}.write_all(value);
}

}  // namespace ocamlrun
