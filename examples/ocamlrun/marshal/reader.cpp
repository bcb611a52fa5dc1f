#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "errors.hpp"
#include "marshal/big_endian.hpp"
#include "marshal/format.hpp"
#include "marshal/marshal.hpp"
#include "runtime.hpp"
#include "values/raw.hpp"

namespace ocamlrun {
namespace {

bool has_big_header(std::string_view start) {
  return read_big_endian<std::uint32_t>(start.data()) == wire::big_magic;
}

/// Data may be cyclic, so a block is made before its fields, and may have moved or grown old by the
/// time that they are. It is therefore known by its place in a table of roots, and is filled in
/// through the barrier.
class Reader {
 public:
  Reader(Runtime& runtime, std::string_view data)
      : runtime_{runtime},
        rest_{data},
        roots_{runtime.heap, "the blocks being unmarshalled",
               [this](thunkery::RootVisitor& visit) { visit(blocks_); }} {}

  Value read_all() {
    const Value root = read();
    if (blocks_.empty()) return root;
    while (!unfilled_.empty()) {
      Unfilled& innermost = unfilled_.back();
      const auto [block, field, size] = innermost;
      if (++innermost.field == size) unfilled_.pop_back();
      const Value content = read();
      set_field(runtime_.mutator, blocks_[block], field, content);
    }
    // A copy is not the original. The predefined exceptions have negative numbers, and keep them.
    for (const std::size_t object : objects_) {
      if (object_id(blocks_[object]) >= 0) runtime_.give_new_id(blocks_[object]);
    }
    return blocks_.front();
  }

 private:
  using Code = wire::Code;

  struct Unfilled {
    std::size_t block;
    std::size_t field;
    std::size_t size;
  };

  [[noreturn]] static void reject() { throw_failure("input_value: ill-formed message"); }

  /// Checked before anything of that size is allocated.
  void require(std::size_t count, std::size_t bytes_each = 1) const {
    if (count > rest_.size() / bytes_each) reject();
  }

  [[gnu::always_inline]] const char* take(std::size_t bytes) {
    require(bytes);
    const char* start = rest_.data();
    rest_.remove_prefix(bytes);
    return start;
  }

  template <std::integral T>
  [[gnu::always_inline]] T take() {
    return read_big_endian<T>(take(sizeof(T)));
  }

  Value number(Value block) {
    blocks_.push_back(block);
    return block;
  }

  Value read() {
    const auto first = take<std::uint8_t>();
    if (first >= wire::short_block) return begin_block(first & 0x0FU, first >> 4U & 0x07U);
    if (first >= wire::short_integer) return integer(first - wire::short_integer);
    if (first >= wire::short_string) return read_string(first - wire::short_string);
    // clang-format off
    switch (static_cast<Code>(first)) {
      case Code::integer8: return integer(take<std::int8_t>());
      case Code::integer16: return integer(take<std::int16_t>());
      case Code::integer32: return integer(take<std::int32_t>());
      case Code::integer64: return integer(take<std::int64_t>());
      case Code::shared8: return shared(take<std::uint8_t>());
      case Code::shared16: return shared(take<std::uint16_t>());
      case Code::shared32: return shared(take<std::uint32_t>());
      case Code::shared64: return shared(take<std::uint64_t>());
      case Code::block32: return begin_block(take<std::uint32_t>());
      case Code::block64: return begin_block(take<std::uint64_t>());
      case Code::string8: return read_string(take<std::uint8_t>());
      case Code::string32: return read_string(take<std::uint32_t>());
      case Code::string64: return read_string(take<std::uint64_t>());
      case Code::real_big: return read_real(std::endian::big);
      case Code::real_little: return read_real(std::endian::little);
      case Code::reals8_big: return read_reals(take<std::uint8_t>(), std::endian::big);
      case Code::reals8_little: return read_reals(take<std::uint8_t>(), std::endian::little);
      case Code::reals32_big: return read_reals(take<std::uint32_t>(), std::endian::big);
      case Code::reals32_little: return read_reals(take<std::uint32_t>(), std::endian::little);
      case Code::reals64_big: return read_reals(take<std::uint64_t>(), std::endian::big);
      case Code::reals64_little: return read_reals(take<std::uint64_t>(), std::endian::little);
      case Code::custom_of_old: case Code::custom: return number(read_boxed_integer());
    }
    // clang-format on
    reject();
  }

  [[nodiscard]] Value shared(std::size_t distance) const {
    if (distance == 0 || distance > blocks_.size()) reject();
    return blocks_[blocks_.size() - distance];
  }

  Value begin_block(std::uint64_t header) { return begin_block(header & 0xFFU, header >> 10U); }

  [[gnu::always_inline]] Value begin_block(std::size_t tag_number, std::size_t size) {
    const auto tag = static_cast<BlockTag>(tag_number);
    if (size == 0 && holds_values(tag)) return atom(tag);
    if (tag >= BlockTag::abstract || tag == BlockTag::function) reject();
    require(size);
    if (tag == BlockTag::object && size > object_id_field) objects_.push_back(blocks_.size());
    unfilled_.push_back({blocks_.size(), 0, size});
    return number(make_filled_block(runtime_.mutator, tag, size));
  }

  Value read_string(std::size_t length) {
    return number(make_string(runtime_.mutator, {take(length), length}));
  }

  double take_real(std::endian order) {
    const auto bits = take<std::uint64_t>();
    return std::bit_cast<double>(order == std::endian::big ? bits : __builtin_bswap64(bits));
  }

  Value read_real(std::endian order) { return number(box(runtime_.mutator, take_real(order))); }

  Value read_reals(std::size_t length, std::endian order) {
    require(length, sizeof(double));
    const Value array = make_blank_reals(runtime_.mutator, length);
    for (double& real : reals_of(array)) real = take_real(order);
    return number(array);
  }

  Value read_boxed_integer() {
    Mutator& mutator = runtime_.mutator;
    const char* name = take(3);
    const char letter = name[0] == '_' && name[2] == '\0' ? name[1] : '?';
    if (letter == Int32::letter) return box(mutator, Int32{take<std::int32_t>()});
    if (letter == Int64::letter) return box(mutator, Int64{take<std::int64_t>()});
    if (letter != Nativeint::letter) throw_failure("input_value: unknown custom block identifier");
    const bool is_narrow = wire::NativeWidth{take<std::uint8_t>()} == wire::NativeWidth::bits32;
    return box(mutator, Nativeint{is_narrow ? take<std::int32_t>() : take<std::int64_t>()});
  }

  Runtime& runtime_;
  std::string_view rest_;
  /// Every block so far but the atoms, in order.
  std::vector<Value> blocks_;
  thunkery::ExternalRoots roots_;
  std::vector<Unfilled> unfilled_;
  std::vector<std::size_t> objects_;
};

}  // namespace

std::size_t marshalled_size(std::string_view start, std::string_view caller) {
  if (start.size() < wire::small_header_size)
    throw_failure(std::string{caller} + ": truncated object");
  if (has_big_header(start))
    return wire::big_header_size + read_big_endian<std::uint64_t>(&start[8]);
  if (read_big_endian<std::uint32_t>(start.data()) != wire::small_magic) {
    throw_failure(std::string{caller} + ": bad object");
  }
  return wire::small_header_size + read_big_endian<std::uint32_t>(&start[4]);
}

Value unmarshal(Runtime& runtime, std::string_view bytes) {
  const std::size_t size = marshalled_size(bytes, "input_value");
  const std::size_t header_size =
      has_big_header(bytes) ? wire::big_header_size : wire::small_header_size;
  if (size > bytes.size() || size < header_size) throw_failure("input_value: truncated object");
  return Reader{runtime, bytes.substr(header_size, size - header_size)}.read_all();
}

}  // namespace ocamlrun
