// How a big integer lies in the heap, and how results are built there.
#pragma once

#include <gmp.h>

#include <cstddef>

#include "thunkery/array.hpp"

namespace thunkery::inline THUNKERY_VARIANT::big {

/// The magnitude, least significant limb first. The sign is in the table.
/// Invariant: the last limb is not zero, and the number would not fit an immediate.
template <bool IsNegative>
struct BigInteger : thunkery::detail::Sequence<mp_limb_t, Layout::bytes> {
  /// Not an array, which shrink() or make_closure() could make to break that invariant.
  static constexpr Kind kind = Kind::opaque;
};

inline mp_limb_t* limbs_of(const Closure& closure) {
  return pointer_to<mp_limb_t>(address_of(&closure) + 2 * word_size);
}

[[noreturn, gnu::cold]] void throw_not_an_integer(Value value);

/// GMP aborts if malloc refuses it scratch space. This comes before an operation on `limbs` in all,
/// and throws HeapExhausted unless malloc could give that much now.
void check_scratch_space(std::size_t limbs);
inline void require_scratch_space(mp_size_t limbs) {
  // For fewer, GMP's scratch space is on the native stack.
  constexpr mp_size_t fewest = 1024;
  if (limbs >= fewest) check_scratch_space(static_cast<std::size_t>(limbs));
}

/// Either kind of integer, as sign and limbs. It lasts until the next safe point.
class Operand {
 public:
  /// Throws std::invalid_argument.
  explicit Operand(Value value) {
    if (value.is_immediate()) {
      const Int n = value.as_integer();
      negative = n < 0;
      small_ = static_cast<mp_limb_t>(negative ? -n : n);
      size = n != 0 ? 1 : 0;
      return;
    }
    negative = value.is<BigInteger<true>>();
    if (!negative && !value.is<BigInteger<false>>()) throw_not_an_integer(value);
    limbs = limbs_of(*value.closure());
    size = static_cast<mp_size_t>(value.closure()->length() / sizeof(mp_limb_t));
  }
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

  /// Read-only, and it lasts no longer than this does.
  mpz_srcptr as_mpz() { return mpz_roinit_n(&view_, limbs, negative ? -size : size); }

  bool negative = false;
  const mp_limb_t* limbs = &small_;
  /// 0 for zero.
  mp_size_t size = 0;

 private:
  mp_limb_t small_ = 0;
  __mpz_struct view_;
};

/// Room in the heap for GMP to write a result into, so that it is never copied.
class Result {
 public:
  /// A safe point, and the last before finish().
  Result(Mutator& mutator, mp_size_t capacity);

  [[nodiscard]] mp_limb_t* limbs() const { return limbs_of(*closure_); }
  /// Requires that every limb has been written. Gives the normal form.
  Value finish(bool negative);

 private:
  Mutator& mutator_;
  mp_size_t capacity_;
  Closure* closure_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::big
