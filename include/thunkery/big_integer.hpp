// Integers of any size. Link thunkery::big-integer, which brings in GMP.
//
// An integer is an immediate if it can be, and otherwise a closure of limbs, so equal small
// integers are identical. Operands must be evaluated: anything else throws std::invalid_argument. A
// function with a site is a safe point only when an operand or its result is not an immediate.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "thunkery/core/small_integer.h"
#include "thunkery/safe_point.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT::big {

namespace detail {

Value add(Mutator& mutator, std::span<Value> operands, bool subtract);
Value multiply(Mutator& mutator, std::span<Value> operands);
Value divide(Mutator& mutator, std::span<Value> operands, thk_division division);
Value from_magnitude(Mutator& mutator, std::span<Value> nothing, bool negative,
                     std::uint64_t magnitude);
Value parse(Mutator& mutator, std::span<Value> nothing, std::string_view text, int base);
std::strong_ordering compare(Value a, Value b);

using thunkery::detail::call_keeping;

[[gnu::always_inline]] inline Value divide_by(auto& site, Value a, Value b, thk_division division) {
  if (thk_value result; thk_small_divide(a, b, division, &result)) [[likely]] {
    return result;
  }
  return call_keeping<divide>(site, std::array{a, b}, division);
}

}  // namespace detail

/// Whether it is an immediate or a big integer.
bool is_integer(Value value);

[[gnu::always_inline]] inline Value add(Site auto&& site, Value a, Value b) {
  if (thk_value sum; thk_small_add(a, b, &sum)) [[likely]] {
    return sum;
  }
  return detail::call_keeping<detail::add>(site, std::array{a, b}, false);
}

[[gnu::always_inline]] inline Value subtract(Site auto&& site, Value a, Value b) {
  if (thk_value difference; thk_small_subtract(a, b, &difference)) [[likely]] {
    return difference;
  }
  return detail::call_keeping<detail::add>(site, std::array{a, b}, true);
}

[[gnu::always_inline]] inline Value negate(Site auto&& site, Value a) {
  return subtract(site, Value::integer(0), a);
}

[[gnu::always_inline]] inline Value multiply(Site auto&& site, Value a, Value b) {
  if (thk_value product; thk_small_multiply(a, b, &product)) [[likely]] {
    return product;
  }
  return detail::call_keeping<detail::multiply>(site, std::array{a, b});
}

// The four divisions throw std::domain_error if `b` is 0.

/// Rounds toward zero, as C does.
[[gnu::always_inline]] inline Value quot(Site auto&& site, Value a, Value b) {
  return detail::divide_by(site, a, b, THK_QUOT);
}
/// Has the sign of `a`.
[[gnu::always_inline]] inline Value rem(Site auto&& site, Value a, Value b) {
  return detail::divide_by(site, a, b, THK_REM);
}
/// Rounds down.
[[gnu::always_inline]] inline Value div(Site auto&& site, Value a, Value b) {
  return detail::divide_by(site, a, b, THK_DIV);
}
/// Has the sign of `b`.
[[gnu::always_inline]] inline Value mod(Site auto&& site, Value a, Value b) {
  return detail::divide_by(site, a, b, THK_MOD);
}

inline std::strong_ordering compare(Value a, Value b) {
  return thk_are_small(a, b) ? a.as_integer() <=> b.as_integer() : detail::compare(a, b);
}

[[gnu::always_inline]] inline Value from_int64(Site auto&& site, std::int64_t n) {
  if (thk_value small; thk_small_result(n, &small)) return small;
  const auto bits = static_cast<std::uint64_t>(n);
  return detail::call_keeping<detail::from_magnitude>(site, std::array<Value, 0>{}, n < 0,
                                                      n < 0 ? -bits : bits);
}

[[gnu::always_inline]] inline Value from_uint64(Site auto&& site, std::uint64_t n) {
  if (n <= static_cast<std::uint64_t>(max_integer)) return Value::integer(static_cast<Int>(n));
  return detail::call_keeping<detail::from_magnitude>(site, std::array<Value, 0>{}, false, n);
}

/// Both are empty if it does not fit.
std::optional<std::int64_t> to_int64(Value value);
std::optional<std::uint64_t> to_uint64(Value value);

/// Reads an optional sign and digits in either case, with any white space around them. The base
/// is from 2 to 36. Always a safe point. Throws std::invalid_argument.
Value parse(Site auto&& site, std::string_view text, int base = 10) {
  static_assert(decltype(thunkery::detail::safe_point(site))::interrupts == Interrupts::deferred,
                "The text may lie in the heap, where a handler could move it.");
  return detail::call_keeping<detail::parse>(site, std::array<Value, 0>{}, text, base);
}

/// The base is from 2 to 36.
std::string to_string(Value value, int base = 10);

}  // namespace thunkery::inline THUNKERY_VARIANT::big
#pragma GCC visibility pop
