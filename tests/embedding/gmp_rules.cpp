// Checks big integers' calls to GMP against its rules, which it does not check itself: no size is
// 0, the longer source comes first, and nothing overlaps. The linker sends the calls here.
#include <gmp.h>

#include <cstdio>
#include <exception>
#include <string>

#include "thunkery/big_integer.hpp"
#include "thunkery/thunkery.hpp"

using namespace thunkery;  // NOLINT(google-build-using-namespace)

namespace {

void require(bool holds, const char* call) {
  if (!holds) std::printf("a call to %s broke the rules\n", call);
}

bool are_apart(mp_srcptr a, mp_size_t m, mp_srcptr b, mp_size_t n) {
  return address_of(a + m) <= address_of(b) || address_of(b + n) <= address_of(a);
}

bool are_sound(mp_srcptr result, mp_size_t size, mp_srcptr a, mp_size_t m, mp_srcptr b,
               mp_size_t n) {
  return m >= n && n > 0 && are_apart(result, size, a, m) && are_apart(result, size, b, n);
}

int divisions = 0;

void try_every_operation(Mutator& mutator, const Root<>& a, const Root<>& b) {
  big::add(mutator, a, b);
  big::subtract(mutator, a, b);
  big::multiply(mutator, a, b);
  if (b.get() == Value::integer(0)) return;
  big::quot(mutator, a, b);
  big::rem(mutator, a, b);
  big::div(mutator, a, b);
  big::mod(mutator, a, b);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

decltype(mpn_add) __real___gmpn_add;
decltype(mpn_sub) __real___gmpn_sub;
decltype(mpn_mul) __real___gmpn_mul;
decltype(mpn_tdiv_qr) __real___gmpn_tdiv_qr;

mp_limb_t __wrap___gmpn_add(mp_ptr result, mp_srcptr a, mp_size_t m, mp_srcptr b, mp_size_t n) {
  require(are_sound(result, m, a, m, b, n), "mpn_add");
  return __real___gmpn_add(result, a, m, b, n);
}

mp_limb_t __wrap___gmpn_sub(mp_ptr result, mp_srcptr a, mp_size_t m, mp_srcptr b, mp_size_t n) {
  require(are_sound(result, m, a, m, b, n), "mpn_sub");
  return __real___gmpn_sub(result, a, m, b, n);
}

mp_limb_t __wrap___gmpn_mul(mp_ptr result, mp_srcptr a, mp_size_t m, mp_srcptr b, mp_size_t n) {
  require(are_sound(result, m + n, a, m, b, n), "mpn_mul");
  return __real___gmpn_mul(result, a, m, b, n);
}

void __wrap___gmpn_tdiv_qr(mp_ptr quotient, mp_ptr remainder, mp_size_t fraction, mp_srcptr a,
                           mp_size_t m, mp_srcptr b, mp_size_t n) {
  ++divisions;
  require(are_sound(quotient, m - n + 1, a, m, b, n) && are_sound(remainder, n, a, m, b, n) &&
              are_apart(a, m, b, n) && are_apart(quotient, m - n + 1, remainder, n),
          "mpn_tdiv_qr");
  __real___gmpn_tdiv_qr(quotient, remainder, fraction, a, m, b, n);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

int main() try {
  Heap heap;
  Mutator mutator{heap};
  const std::string long_number(400, '7');
  const auto numbers = {"0", "-3", "9223372036854775808", "-18446744073709551616",
                        long_number.c_str()};
  for (const char* first : numbers) {
    const Root a{mutator, big::parse(mutator, first)};
    try_every_operation(mutator, a, a);
    for (const char* second : numbers) {
      const Root b{mutator, big::parse(mutator, second)};
      try_every_operation(mutator, a, b);
    }
  }
  std::printf("checked %d divisions\n", divisions);
} catch (const std::exception&) {
  return 1;
}
