// Integers with their highest byte first, as executables and marshalled data hold them.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>

namespace ocamlrun {

template <std::integral T>
T read_big_endian(const char* bytes) {
  std::uint64_t bits = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < sizeof(T); ++i)
    bits = bits << 8U | static_cast<std::uint8_t>(bytes[i]);
  return static_cast<T>(bits);
}

/// Appends as many of the low bytes of `n` as a `T` has.
template <std::integral T>
void append_big_endian(std::string& bytes, std::integral auto n) {
  for (std::size_t i = sizeof(T); i-- > 0;) {
    bytes += static_cast<char>(static_cast<std::uint64_t>(n) >> (8 * i));
  }
}

}  // namespace ocamlrun
