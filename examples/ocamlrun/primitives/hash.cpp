// Hashtbl.hash: MurmurHash3's mixing, over the start of a breadth-first walk. Tables are marshalled
// and their order shows in output, so every bit must be as OCaml has it.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

class Hash {
 public:
  explicit Hash(std::uint32_t seed) : state_{seed} {}

  void add_word(std::uint32_t word) {
    const std::uint32_t scrambled = std::rotl(word * 0xCC9E'2D51U, 15) * 0x1B87'3593U;
    state_ = std::rotl(state_ ^ scrambled, 13) * 5 + 0xE654'6B64U;
  }

  /// A number that fits 32 bits hashes as it does on a 32-bit machine.
  void add_integer(std::int64_t n) { add_word(static_cast<std::uint32_t>(n ^ n >> 32 ^ n >> 63)); }

  void add_boxed(Int32 box) { add_integer(box.n); }
  void add_boxed(Nativeint box) { add_integer(box.n); }
  void add_boxed(Int64 box) { add_word(static_cast<std::uint32_t>(box.n ^ box.n >> 32)); }

  /// Floats that `compare` finds equal hash alike.
  void add_real(double x) {
    constexpr std::uint64_t any_nan = 0x7FF0'0000'0000'0001;
    const auto bits = std::isnan(x) ? any_nan : std::bit_cast<std::uint64_t>(x == 0 ? 0.0 : x);
    add_word(static_cast<std::uint32_t>(bits));
    add_word(static_cast<std::uint32_t>(bits >> 32U));
  }

  /// The heap pads a string with zeros to a whole word, which is how its last part is hashed.
  void add_string(std::string_view text) {
    for (std::size_t i = 0; i < text.size(); i += sizeof(std::uint32_t)) {
      std::uint32_t word = 0;
      std::memcpy(&word, &text[i], sizeof word);
      add_word(word);
    }
    state_ ^= static_cast<std::uint32_t>(text.size());
  }

  /// 30 bits, which any `int` can hold.
  [[nodiscard]] std::uint32_t finish() const {
    std::uint32_t h = (state_ ^ state_ >> 16U) * 0x85EB'CA6BU;
    h = (h ^ h >> 13U) * 0xC2B2'AE35U;
    return (h ^ h >> 16U) & 0x3FFF'FFFFU;
  }

 private:
  std::uint32_t state_;
};

/// Stops after `leaves` numbers or strings, and never looks at more than `most_values` values.
std::uint32_t hash_value(Int leaves, std::size_t most_values, std::uint32_t seed, Value root) {
  std::array<Word, 256> queue;  // of values; as words, it is not initialised first
  const std::size_t capacity = std::min(most_values, queue.size());
  std::size_t queued = 0;
  queue[queued++] = root.bits();

  Hash hash{seed};
  for (std::size_t next = 0; next < queued && leaves > 0; ++next) {
    const Value value = past_forwards(Value::from_bits(queue[next]));
    if (value.is_immediate()) {
      hash.add_integer(static_cast<Int>(value.bits()));
      --leaves;
      continue;
    }
    switch (tag_of(value)) {
      case BlockTag::string:
        hash.add_string(text_of(value));
        --leaves;
        break;
      case BlockTag::real:
        hash.add_real(unbox<double>(value));
        --leaves;
        break;
      case BlockTag::real_array:
        for (std::size_t i = 0; i < reals_of(value).size() && leaves > 0; ++i, --leaves) {
          hash.add_real(reals_of(value)[i]);
        }
        break;
      case BlockTag::object:
        hash.add_integer(object_id(value));
        --leaves;
        break;
      case BlockTag::custom:
        if (!visit_boxed_integer(value, [&](auto box) { hash.add_boxed(box); })) {
          hash.add_word(static_cast<std::uint32_t>(thunkery::address_of(channel_of(value).get())));
        }
        --leaves;
        break;
      case BlockTag::abstract:
      case BlockTag::forward:
        break;
      default:
        hash.add_word(static_cast<std::uint32_t>(ocaml_header(tag_of(value), size_of(value))));
        for (const Value field : fields_of(value)) {
          if (queued >= capacity) break;
          queue[queued++] = field.bits();
        }
    }
  }
  return hash.finish();
}

}  // namespace

void add_hash_primitives(Primitives& primitives) { primitives.add<hash_value>("caml_hash"); }

}  // namespace ocamlrun
