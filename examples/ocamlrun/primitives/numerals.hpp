// Numbers to and from text, by OCaml's rules.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ocamlrun {

/// Reads an integer of `bits` bits. In decimal it is signed; with a prefix such as 0x it may use
/// them all, and wraps around. The result is to be cut down to those bits.
std::optional<std::uint64_t> parse_integer(std::string_view text, int bits);

std::optional<double> parse_real(std::string_view text);

// `format` is one conversion of printf's. These throw Invalid_argument if it is not.

std::string format_integer(std::string_view format, std::int64_t n, int bits);
std::string format_real(std::string_view format, double x);

/// The %h of OCaml's Printf. `precision` is negative for as many digits as it takes, and `plus`
/// goes before a positive number if it is '+' or a space.
std::string format_real_in_hex(double x, int precision, char plus);

}  // namespace ocamlrun
