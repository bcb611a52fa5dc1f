// To and from text and machine integers.
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include <bit>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "closures/big_integer/limbs.hpp"
#include "thunkery/big_integer.hpp"

namespace thunkery::inline THUNKERY_VARIANT::big {

namespace {

constexpr mp_size_t limbs_in_64_bits = 64 / GMP_NUMB_BITS;
constexpr int max_base = 36;

std::optional<std::uint64_t> magnitude_of(const Operand& number) {
  if (number.size > limbs_in_64_bits) return std::nullopt;
  std::uint64_t magnitude = 0;
  for (mp_size_t i = 0; i < number.size; ++i) {
    magnitude |= std::uint64_t{number.limbs[i]} << i * GMP_NUMB_BITS;
  }
  return magnitude;
}

void check_base(int base) {
  if (base >= 2 && base <= max_base) return;
  throw std::invalid_argument{
      absl::StrFormat("thunkery: a base is from 2 to %d, not %d", max_base, base)};
}

int digit_value(char c) {
  const auto byte = static_cast<unsigned char>(c);
  if (absl::ascii_isdigit(byte)) return c - '0';
  return absl::ascii_isalpha(byte) ? absl::ascii_tolower(byte) - 'a' + 10 : max_base;
}

}  // namespace

Value detail::from_magnitude(Mutator& mutator, std::span<Value> /*nothing*/, bool negative,
                             std::uint64_t magnitude) {
  Result result{mutator, limbs_in_64_bits};
  for (mp_size_t i = 0; i < limbs_in_64_bits; ++i) {
    result.limbs()[i] = static_cast<mp_limb_t>(magnitude >> i * GMP_NUMB_BITS);
  }
  return result.finish(negative);
}

std::optional<std::uint64_t> to_uint64(Value value) {
  const Operand number{value};
  return number.negative ? std::nullopt : magnitude_of(number);
}

std::optional<std::int64_t> to_int64(Value value) {
  const Operand number{value};
  const std::optional<std::uint64_t> magnitude = magnitude_of(number);
  if (!magnitude || *magnitude > std::uint64_t{INT64_MAX} + (number.negative ? 1 : 0)) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(number.negative ? -*magnitude : *magnitude);
}

Value detail::parse(Mutator& mutator, std::span<Value> /*nothing*/, std::string_view text,
                    int base) {
  check_base(base);
  absl::string_view rest = absl::StripAsciiWhitespace({text.data(), text.size()});
  const bool negative = !rest.empty() && rest[0] == '-';
  if (negative || (!rest.empty() && rest[0] == '+')) rest.remove_prefix(1);
  if (rest.empty()) throw std::invalid_argument{"thunkery: an integer needs at least one digit"};

  std::vector<unsigned char> digits;
  digits.reserve(rest.size());
  for (const char& c : rest) {
    const int digit = digit_value(c);
    if (digit >= base) {
      throw std::invalid_argument{
          absl::StrFormat("thunkery: '%s', at offset %d, is not a digit in base %d",
                          absl::CHexEscape({&c, 1}), &c - text.data(), base)};
    }
    if (digit != 0 || !digits.empty()) digits.push_back(static_cast<unsigned char>(digit));
  }
  if (digits.empty()) return Value::integer(0);

  const std::size_t bits_per_digit = std::bit_width(static_cast<std::size_t>(base) - 1);
  // GMP asks for one limb more than the largest number of this length takes.
  const auto capacity =
      static_cast<mp_size_t>(digits.size() / (GMP_NUMB_BITS / bits_per_digit) + 2);
  Result result{mutator, capacity};
  require_scratch_space(capacity);
  const mp_size_t size = mpn_set_str(result.limbs(), digits.data(), digits.size(), base);
  std::fill(result.limbs() + size, result.limbs() + capacity, 0);
  return result.finish(negative);
}

std::string to_string(Value value, int base) {
  check_base(base);
  Operand number{value};
  const mpz_srcptr view = number.as_mpz();
  // With room for a sign and a null. The count of digits may be one too many.
  std::string text(mpz_sizeinbase(view, base) + 2, '\0');
  require_scratch_space(number.size);
  text.resize(std::strlen(mpz_get_str(text.data(), base, view)));
  return text;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::big
