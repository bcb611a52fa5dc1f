#include "primitives/numerals.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "errors.hpp"

namespace ocamlrun {
namespace {

std::string without(std::string_view unwanted, std::string_view text) {
  std::string kept{text};
  std::erase_if(kept, [&](char c) { return unwanted.find(c) != std::string_view::npos; });
  return kept;
}

/// Removes the prefix that names a base, if there is one.
std::optional<int> take_base(std::string_view& text) {
  constexpr std::string_view letters = "boux";
  constexpr std::array bases{2, 8, 10, 16};
  if (text.size() < 2 || text[0] != '0') return std::nullopt;
  const std::size_t which = letters.find(absl::ascii_tolower(static_cast<unsigned char>(text[1])));
  if (which == std::string_view::npos) return std::nullopt;
  text.remove_prefix(2);
  return bases[which];
}

std::string format_one(const std::string& format, auto number) {
  std::string text;
  if (!absl::FormatUntyped(&text, absl::UntypedFormatSpec{format}, {absl::FormatArg{number}})) {
    throw_invalid_argument("bad format for a number: " + format);
  }
  return text;
}

}  // namespace

std::optional<std::uint64_t> parse_integer(std::string_view text, int bits) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const std::optional<int> base = take_base(text);
  if (text.starts_with('_')) return std::nullopt;

  const std::string digits = without("_", text);
  const char* end = digits.data() + digits.size();
  std::uint64_t magnitude = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, magnitude, base.value_or(10));
  const std::uint64_t all_bits = UINT64_MAX >> (64 - bits);
  const std::uint64_t most = base ? all_bits : all_bits / 2 + (is_negative ? 1 : 0);
  if (error != std::errc{} || stop != end || magnitude > most) return std::nullopt;
  return is_negative ? -magnitude : magnitude;
}

std::optional<double> parse_real(std::string_view text) {
  const std::string numeral = without("_", text);
  char* stop = nullptr;
  const double x = std::strtod(numeral.c_str(), &stop);
  if (numeral.empty() || stop != numeral.data() + numeral.size()) return std::nullopt;
  return x;
}

std::string format_integer(std::string_view format, std::int64_t n, int bits) {
  // Those letters name OCaml's types.
  const std::string plain = without("lLn", format);
  if (plain.ends_with('d') || plain.ends_with('i')) return format_one(plain, n);
  return format_one(plain, static_cast<std::uint64_t>(n) & UINT64_MAX >> (64 - bits));
}

std::string format_real(std::string_view format, double x) {
  return format_one(std::string{format}, x);
}

std::string format_real_in_hex(double x, int precision, char plus) {
  std::string sign;
  if (std::signbit(x) || plus == '+' || plus == ' ') sign = std::signbit(x) ? '-' : plus;
  if (std::isinf(x)) return sign + "infinity";
  // The C library writes a subnormal number as OCaml does, and Abseil does not.
  std::string text(
      sizeof "0x1.fffffffffffffp-1022" + static_cast<std::size_t>(std::max(precision, 0)), 0);
  const int length = std::snprintf(text.data(), text.size(), "%.*a", precision, std::fabs(x));
  return sign + text.substr(0, static_cast<std::size_t>(length));
}

}  // namespace ocamlrun
