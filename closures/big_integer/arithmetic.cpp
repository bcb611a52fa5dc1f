// Arithmetic on limbs. Each operation allocates its result first, and only then reads its operands,
// which that may have moved.
#include <absl/container/fixed_array.h>
#include <gmpxx.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "closures/big_integer/limbs.hpp"
#include "thunkery/big_integer.hpp"

namespace thunkery::inline THUNKERY_VARIANT::big {

namespace {

std::strong_ordering compare_magnitudes(const Operand& a, const Operand& b) {
  return a.size != b.size ? a.size <=> b.size : mpn_cmp(a.limbs, b.limbs, a.size) <=> 0;
}

/// With a long divisor, GMP finds a quotient twice as fast if it need not find the remainder too.
/// Only its `mpz` layer offers that.
Value quotient_alone(Mutator& mutator, std::span<Value> operands, bool rounds_down) {
  require_scratch_space(Operand{operands[0]}.size);
  mpz_class quotient;
  (rounds_down ? mpz_fdiv_q : mpz_tdiv_q)(quotient.get_mpz_t(), Operand{operands[0]}.as_mpz(),
                                          Operand{operands[1]}.as_mpz());
  const auto size = static_cast<mp_size_t>(mpz_size(quotient.get_mpz_t()));
  Result result{mutator, size};
  std::copy_n(mpz_limbs_read(quotient.get_mpz_t()), size, result.limbs());
  return result.finish(quotient < 0);
}

}  // namespace

std::strong_ordering detail::compare(Value a, Value b) {
  const Operand x{a};
  const Operand y{b};
  if (x.negative != y.negative)
    return x.negative ? std::strong_ordering::less : std::strong_ordering::greater;
  return x.negative ? compare_magnitudes(y, x) : compare_magnitudes(x, y);
}

Value detail::add(Mutator& mutator, std::span<Value> operands, bool subtract) {
  const mp_size_t size = std::max(Operand{operands[0]}.size, Operand{operands[1]}.size);
  if (size == 0) return Value::integer(0);
  Result result{mutator, size + 1};
  const Operand a{operands[0]};
  Operand b{operands[1]};
  b.negative = b.negative != subtract;

  const bool same_sign = a.negative == b.negative;
  const bool a_is_larger = same_sign ? a.size >= b.size : std::is_gteq(compare_magnitudes(a, b));
  const Operand& larger = a_is_larger ? a : b;
  const Operand& smaller = a_is_larger ? b : a;
  // GMP takes no size of 0, and a zero has a limb to show.
  result.limbs()[size] =
      (same_sign ? mpn_add : mpn_sub)(result.limbs(), larger.limbs, larger.size, smaller.limbs,
                                      std::max<mp_size_t>(smaller.size, 1));
  return result.finish(larger.negative);
}

Value detail::multiply(Mutator& mutator, std::span<Value> operands) {
  const mp_size_t first = Operand{operands[0]}.size;
  const mp_size_t second = Operand{operands[1]}.size;
  if (first == 0 || second == 0) return Value::integer(0);
  if (first < second) std::swap(operands[0], operands[1]);
  Result result{mutator, first + second};
  const Operand a{operands[0]};
  const Operand b{operands[1]};
  if (b.size > 1) require_scratch_space(a.size + b.size);
  if (b.size == 1) {
    result.limbs()[a.size] = mpn_mul_1(result.limbs(), a.limbs, a.size, b.limbs[0]);
  } else if (a.limbs == b.limbs) {
    mpn_sqr(result.limbs(), a.limbs, a.size);
  } else {
    mpn_mul(result.limbs(), a.limbs, a.size, b.limbs, b.size);
  }
  return result.finish(a.negative != b.negative);
}

Value detail::divide(Mutator& mutator, std::span<Value> operands, thk_division division) {
  const bool wants_quotient = division == THK_QUOT || division == THK_DIV;
  const bool rounds_down = division == THK_DIV || division == THK_MOD;
  const mp_size_t dividend_size = Operand{operands[0]}.size;
  const mp_size_t remainder_size = Operand{operands[1]}.size;
  if (remainder_size == 0) throw std::domain_error{"thunkery: division by zero"};
  // GMP lets no two arguments overlap.
  if (operands[0] == operands[1]) return Value::integer(wants_quotient ? 1 : 0);
  if (wants_quotient && remainder_size > 16) return quotient_alone(mutator, operands, rounds_down);
  // With a limb to spare, for rounding down.
  const mp_size_t quotient_size = std::max<mp_size_t>(dividend_size - remainder_size + 1, 0) + 1;

  absl::FixedArray<mp_limb_t> unwanted(
      static_cast<std::size_t>(wants_quotient ? remainder_size : quotient_size));
  Result result{mutator, wants_quotient ? quotient_size : remainder_size};
  mp_limb_t* quotient = wants_quotient ? result.limbs() : unwanted.data();
  mp_limb_t* remainder = wants_quotient ? unwanted.data() : result.limbs();

  const Operand a{operands[0]};
  const Operand b{operands[1]};
  quotient[quotient_size - 1] = 0;
  if (a.size >= b.size) {
    if (b.size > 1) require_scratch_space(a.size);
    mpn_tdiv_qr(quotient, remainder, 0, a.limbs, a.size, b.limbs, b.size);
  } else {
    std::fill(std::copy_n(a.limbs, a.size, remainder), remainder + b.size, 0);
  }

  const bool signs_differ = a.negative != b.negative;
  if (rounds_down && signs_differ && mpn_zero_p(remainder, b.size) == 0) {
    mpn_add_1(quotient, quotient, quotient_size, 1);
    mpn_sub_n(remainder, b.limbs, remainder, b.size);
  }
  if (wants_quotient) return result.finish(signs_differ);
  return result.finish(rounds_down ? b.negative : a.negative);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::big
