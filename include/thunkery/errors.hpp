// The exceptions that are Thunkery's own. Other misuse throws the standard logic errors.
#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <stdexcept>
#include <string_view>

#include "thunkery/variant.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// There is no room, even after a full collection if the call may collect. The heap is intact and
/// its roots are current.
class HeapExhausted : public std::bad_alloc {
 public:
  explicit HeapExhausted(std::string_view message) {
    message.copy(message_.data(), message_.size() - 1);
  }
  [[nodiscard]] const char* what() const noexcept override { return message_.data(); }

 private:
  std::array<char, 256> message_{};  // inline, since there may be no memory for a string
};

/// An option is unknown, its value is malformed or out of range, or its file cannot be written.
class OptionError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

namespace detail {
[[noreturn, gnu::cold]] void throw_out_of_range(std::size_t start, std::size_t count,
                                                std::size_t length);
[[noreturn, gnu::cold]] void throw_too_long(std::size_t length);
}  // namespace detail

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
