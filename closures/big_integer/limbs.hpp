// How a big integer lies in the heap, and how results are built there.
#pragma once

#include <gmp.h>
#include <cstddef>
#include "thunkery/array.hpp"

namespace thunkery::inline THUNKERY_VARIANT::big {

/// The magnitude, least significant limb first. The sign is in the table.
/// Invariant: the last limb is not zero, and the number would not fit an immediate.
template <bool IsNegative>
struct BigInteger : thunkery::detail::Sequence<mp_limb_t, Layout::bytes> {};

/// Either kind of integer, as sign and limbs. It lasts until the next safe point.
class Operand {
 public:
  /// Throws std::invalid_argument.
  explicit Operand(Value value);
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

  bool negative = false;
  const mp_limb_t* limbs = &small_;
  /// 0 for zero.
  mp_size_t size = 0;

 private:
  mp_limb_t small_ = 0;
};

/// Room in the heap for GMP to write a result into, so that it is never copied.
class Result {
 public:
  /// A safe point, and the last before finish().
  Result(Mutator& mutator, mp_size_t capacity);

  [[nodiscard]] mp_limb_t* limbs() const {
    return pointer_to<mp_limb_t>(address_of(closure_->raw_fields()));
  }
  /// Requires that every limb has been written. Gives the normal form.
  Value finish(bool negative);

 private:
  Mutator& mutator_;
  mp_size_t capacity_;
  Closure* closure_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::big
