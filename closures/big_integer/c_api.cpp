// c/big_integer.h.
#include <optional>
#include <stdexcept>

#include "thunkery/big_integer.hpp"
#include "thunkery/c/big_integer.h"
#include "thunkery/c_boundary.hpp"

namespace thunkery::inline THUNKERY_VARIANT::big {

namespace {

template <class T>
T fitting(std::optional<T> n) {
  return n ? *n : throw std::out_of_range{"thunkery: this integer does not fit 64 bits"};
}

}  // namespace

THK_BEGIN_DECLARATIONS

[[gnu::noinline]] thk_value thk_big_add_slowly(thk_mutator* mutator, thk_value a, thk_value b) {
  return safe_point_from_c<thk_value>(mutator, [&] { return add(Mutator::of(mutator), a, b); });
}

[[gnu::noinline]] thk_value thk_big_subtract_slowly(thk_mutator* mutator, thk_value a,
                                                    thk_value b) {
  return safe_point_from_c<thk_value>(mutator,
                                      [&] { return subtract(Mutator::of(mutator), a, b); });
}

[[gnu::noinline]] thk_value thk_big_multiply_slowly(thk_mutator* mutator, thk_value a,
                                                    thk_value b) {
  return safe_point_from_c<thk_value>(mutator,
                                      [&] { return multiply(Mutator::of(mutator), a, b); });
}

[[gnu::noinline]] thk_value thk_big_divide_slowly(thk_mutator* mutator, thk_value a, thk_value b,
                                                  thk_division division) {
  return safe_point_from_c<thk_value>(
      mutator, [&] { return detail::divide_by(Mutator::of(mutator), a, b, division); });
}

bool thk_big_is_integer(thk_value value) { return is_integer(value); }

thk_value thk_big_compare(thk_value a, thk_value b) {
  return called_from_c<thk_value>([&] {
    const std::strong_ordering order = compare(a, b);
    return Value::integer(std::is_lt(order) ? -1 : static_cast<Int>(std::is_gt(order)));
  });
}

[[gnu::noinline]] thk_value thk_big_from_int64(thk_mutator* mutator, int64_t n) {
  return safe_point_from_c<thk_value>(mutator, [&] { return from_int64(Mutator::of(mutator), n); });
}

[[gnu::noinline]] thk_value thk_big_from_uint64(thk_mutator* mutator, uint64_t n) {
  return safe_point_from_c<thk_value>(mutator,
                                      [&] { return from_uint64(Mutator::of(mutator), n); });
}

bool thk_big_to_int64(thk_value value, int64_t* n) {
  return called_from_c<bool>([&] { *n = fitting(to_int64(value)); });
}

bool thk_big_to_uint64(thk_value value, uint64_t* n) {
  return called_from_c<bool>([&] { *n = fitting(to_uint64(value)); });
}

[[gnu::noinline]] thk_value thk_big_parse(thk_mutator* mutator, const char* text, size_t length,
                                          int base) {
  return safe_point_from_c<thk_value>(mutator, [&] {
    return parse(Mutator::of(mutator), {text, length}, base);
  });
}

char* thk_big_to_string(thk_value value, int base) {
  return called_from_c<char*>([&] { return to_c_string(to_string(value, base)); });
}

THK_END_DECLARATIONS

}  // namespace thunkery::inline THUNKERY_VARIANT::big
