// The C++ exceptions that leave a primitive or an instruction. An OCaml value travels as a
// thunkery::Raised, and running out of memory as a std::bad_alloc.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ocamlrun {

/// Each is the number of the global that holds the exception's constructor.
enum class Predefined : std::uint8_t {
  out_of_memory = 0,
  sys_error = 1,
  failure = 2,
  invalid_argument = 3,
  end_of_file = 4,
  division_by_zero = 5,
  not_found = 6,
  stack_overflow = 8,
  sys_blocked_io = 9,
};

inline constexpr std::size_t predefined_count = 12;

/// Holds no value, so whoever throws it need not have saved the registers. The interpreter builds
/// the OCaml exception once it has dropped the frames.
struct PredefinedException {
  Predefined constructor;
  std::optional<std::string> message;
};

/// The program cannot be run, or cannot go on. OCaml code cannot catch this.
class FatalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The program has called exit.
struct Exit {
  int status;
};

[[noreturn, gnu::cold]] void throw_predefined(Predefined constructor);
[[noreturn, gnu::cold]] void throw_failure(std::string_view message);
[[noreturn, gnu::cold]] void throw_invalid_argument(std::string_view message);
/// Reports errno, after the subject if there is one.
[[noreturn, gnu::cold]] void throw_sys_error(std::string_view subject = {});

/// Returns what a system call did, unless that is the negative number that means failure.
auto or_sys_error(auto result, std::string_view subject = {}) {
  if (result < 0) throw_sys_error(subject);
  return result;
}

/// Requires that `count` elements from `index` on are among `size`.
[[gnu::always_inline]] inline void check_bounds(std::size_t index, std::size_t size,
                                                std::size_t count = 1) {
  if (index >= size || count > size - index) throw_invalid_argument("index out of bounds");
}

}  // namespace ocamlrun
