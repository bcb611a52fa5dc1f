// The format of marshalled data: a header, then the value in prefix order. Integers are big-endian.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ocamlrun::wire {

/// Then four numbers of 32 bits: the length of the data, how many blocks can be shared, and the
/// words that the value takes on machines of 32 and of 64 bits.
inline constexpr std::uint32_t small_magic = 0x8495'A6BE;
inline constexpr std::size_t small_header_size = 20;
/// Then 32 unused bits, and the same numbers but the third, of 64 bits each.
inline constexpr std::uint32_t big_magic = 0x8495'A6BF;
inline constexpr std::size_t big_header_size = 32;

// The first byte of a value. The three short forms have their numbers in it:
//
//   1 sss tttt   a block's size and tag
//   01 nnnnnn    an integer
//   001 lllll    a string's length
inline constexpr std::uint8_t short_block = 0x80;
inline constexpr std::uint8_t short_integer = 0x40;
inline constexpr std::uint8_t short_string = 0x20;

/// The others are followed by a number of as many bits as their names say.
enum class Code : std::uint8_t {
  integer8 = 0x00,
  integer16 = 0x01,
  integer32 = 0x02,
  integer64 = 0x03,
  /// How many blocks back one that has been seen is. Atoms do not count.
  shared8 = 0x04,
  shared16 = 0x05,
  shared32 = 0x06,
  shared64 = 0x14,
  /// The block's header.
  block32 = 0x08,
  block64 = 0x13,
  string8 = 0x09,
  string32 = 0x0A,
  string64 = 0x15,
  /// Floats are in the order of the machine that wrote them.
  real_big = 0x0B,
  real_little = 0x0C,
  reals8_big = 0x0D,
  reals8_little = 0x0E,
  reals32_big = 0x0F,
  reals32_little = 0x07,
  reals64_big = 0x16,
  reals64_little = 0x17,
  /// The name of the type, a zero byte, and then what that type writes.
  custom_of_old = 0x12,
  custom = 0x19,
};

/// The byte before a Nativeint.
enum class NativeWidth : std::uint8_t { bits32 = 1, bits64 = 2 };

}  // namespace ocamlrun::wire
