#include "closures/big_integer/limbs.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <stdexcept>

#include "thunkery/big_integer.hpp"

namespace thunkery::inline THUNKERY_VARIANT::big {

namespace {

using Positive = BigInteger<false>;
using Negative = BigInteger<true>;

static_assert(GMP_NAIL_BITS == 0 && sizeof(mp_limb_t) >= word_size);

/// GMP's text conversions count limbs in an int.
constexpr std::size_t max_limbs =
    std::min<std::size_t>(max_array_bytes / sizeof(mp_limb_t), INT_MAX);

std::size_t bytes_in(mp_size_t limbs) {
  return static_cast<std::size_t>(limbs) * sizeof(mp_limb_t);
}

Closure* allocate(Mutator& mutator, mp_size_t limbs, auto&... kept) {
  if (static_cast<std::size_t>(limbs) > max_limbs) {
    throw std::length_error{absl::StrFormat(
        "thunkery: an integer of %d limbs would be larger than the limit of %d", limbs, max_limbs)};
  }
  return thunkery::detail::claim_sequence(keeping(mutator, kept...), info_of<Positive>(),
                                          thunkery::detail::description<Positive>, bytes_in(limbs),
                                          Placement::movable);
}

}  // namespace

bool is_integer(Value value) {
  return value.is_immediate() || value.is<Positive>() || value.is<Negative>();
}

void throw_not_an_integer(Value value) {
  throw std::invalid_argument{
      absl::StrFormat("thunkery: %s is not an integer", value.closure()->info()->name())};
}

void check_scratch_space(std::size_t limbs) {
  // A product, a quotient and a conversion each take less than this many times their operands.
  constexpr std::size_t factor = 10;
  std::size_t bytes = 0;
  // Volatile, or the compiler would remove the pair of calls.
  void* volatile scratch = __builtin_mul_overflow(limbs, factor * sizeof(mp_limb_t), &bytes)
                               ? nullptr
                               : std::malloc(bytes);
  if (scratch != nullptr) return std::free(scratch);
  throw HeapExhausted{"thunkery: the system has no memory for GMP's scratch space"};
}

Result::Result(Mutator& mutator, mp_size_t capacity)
    : mutator_{mutator}, capacity_{capacity}, closure_{allocate(mutator, capacity)} {}

Value Result::finish(bool negative) {
  mp_size_t size = capacity_;
  while (size > 0 && limbs()[size - 1] == 0) --size;
  if (size == 0) return Value::integer(0);
  if (size == 1 && limbs()[0] <= static_cast<mp_limb_t>(max_integer) + (negative ? 1 : 0)) {
    const auto n = static_cast<Int>(limbs()[0]);
    return Value::integer(negative ? -n : n);
  }

  if (bytes_in(capacity_) > thunkery::detail::max_small_size && size < capacity_ / 2) {
    // A large closure is never copied, so it would keep all of its room.
    Value roomy = closure_->value();
    closure_ = allocate(mutator_, size, roomy);
    std::copy_n(Operand{roomy}.limbs, size, limbs());
    capacity_ = size;
  }
  // Invariant [walkable].
  for (Address spare = address_of(limbs() + size); spare != address_of(limbs() + capacity_);
       spare += word_size) {
    Closure::create(spare, info_of<thunkery::detail::Filler>());
  }
  const Info info = negative ? info_of<Negative>() : info_of<Positive>();
  return Closure::create(address_of(closure_), info, bytes_in(size))->value();
}

}  // namespace thunkery::inline THUNKERY_VARIANT::big
