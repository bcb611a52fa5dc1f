// The random mutator's big integers. The model computes with GMP's mpz layer, outside the heap.
#include <gmp.h>

#include "tests/model/random_mutator.hpp"
#include "thunkery/big_integer.hpp"
#include "thunkery/c/big_integer.h"

namespace thunkery::test {
namespace {

struct Number {
  explicit Number(const std::string& hexadecimal = "0") {
    mpz_init_set_str(&value, hexadecimal.c_str(), 16);
  }
  explicit Number(const Both& both) : Number{both.node() != nullptr ? both.node()->digits : "0"} {
    if (both.node() == nullptr) mpz_set_si(&value, std::get<Int>(both.model));
  }
  ~Number() { mpz_clear(&value); }
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;

  [[nodiscard]] std::string text(int base) const {
    std::string text(mpz_sizeinbase(&value, base) + 2, 0);
    text.resize(std::string_view{mpz_get_str(text.data(), base, &value)}.size());
    return text;
  }

  __mpz_struct value{};
};

struct Operation {
  void (*model)(mpz_ptr, mpz_srcptr, mpz_srcptr);
  Value (*real)(Mutator&, Value, Value);
};

template <thk_division Division>
Value divide_from_c(Mutator& mutator, Value a, Value b) {
  return unless_failed(thk_big_divide(&mutator.registers(), a, b, Division));
}

constexpr std::size_t first_division = 3;
constexpr std::array<Operation, 9> operations{{
    {mpz_add, [](Mutator& mutator, Value a, Value b) { return big::add(mutator, a, b); }},
    {mpz_sub, [](Mutator& mutator, Value a, Value b) { return big::subtract(mutator, a, b); }},
    {mpz_mul, [](Mutator& mutator, Value a, Value b) { return big::multiply(mutator, a, b); }},
    {mpz_tdiv_q, [](Mutator& mutator, Value a, Value b) { return big::quot(mutator, a, b); }},
    {mpz_tdiv_r, [](Mutator& mutator, Value a, Value b) { return big::rem(mutator, a, b); }},
    {mpz_fdiv_q, [](Mutator& mutator, Value a, Value b) { return big::div(mutator, a, b); }},
    {mpz_fdiv_r, [](Mutator& mutator, Value a, Value b) { return big::mod(mutator, a, b); }},
    {mpz_fdiv_q, divide_from_c<THK_DIV>},
    {mpz_tdiv_r, divide_from_c<THK_REM>},
}};

}  // namespace

Both RandomMutator::born_integer(Value real, const std::string& digits) {
  const Number number{digits};
  if (mpz_cmp_si(&number.value, min_integer) >= 0 && mpz_cmp_si(&number.value, max_integer) <= 0) {
    const auto small = static_cast<Int>(mpz_get_si(&number.value));
    require(real.bits() == Value::integer(small).bits(), "a small result differs");
    return {real, small};
  }
  require(real.is_pointer() && big::to_string(real, 16) == digits, "a big result differs");
  const auto limbs =
      std::as_bytes(std::span{mpz_limbs_read(&number.value), mpz_size(&number.value)});
  std::vector<Field> words{RawWord{static_cast<Word>(limbs.size())}};
  append_raw(words, limbs);
  const Both both = born_fixed(real, std::move(words));
  both.node()->digits = digits;
  return both;
}

/// Near a power of two, where carries and the limits of immediates and limbs lie.
Both RandomMutator::allocate_integer() {
  Number number;
  mpz_setbit(&number.value, one_in(2) ? 32 * any_length() + 31 - below(4) : below(130));
  mpz_add_ui(&number.value, &number.value, one_in(4) ? below(1'000'000) : below(3));
  mpz_sub_ui(&number.value, &number.value, 1);
  if (one_in(2)) mpz_neg(&number.value, &number.value);
  const auto base = static_cast<int>(2 + below(35));
  return born_integer(mpz_fits_slong_p(&number.value) != 0 && one_in(2)
                          ? big::from_int64(mutator_, mpz_get_si(&number.value))
                          : big::parse(mutator_, number.text(base), base),
                      number.text(16));
}

void RandomMutator::calculate() {
  // The bound keeps repeated squaring from taking the whole run.
  const auto is_operand = [&](const Node& node) {
    return !node.digits.empty() && node.words.size() <= scale_;
  };
  Both a = any_node(is_operand);
  if (a.node() == nullptr) a = allocate_integer();
  const Root kept{mutator_, a.real};
  Both b = one_in(2) ? any_node(is_operand) : Both{};
  if (b.node() == nullptr) b = allocate_integer();
  a.real = kept;

  const Number left{a};
  const Number right{b};
  require(big::compare(a.real, b.real) == (mpz_cmp(&left.value, &right.value) <=> 0),
          "a comparison differs");
  const Operation& operation =
      operations[below(mpz_sgn(&right.value) == 0 ? first_division : operations.size())];
  Number result;
  operation.model(&result.value, &left.value, &right.value);
  keep(born_integer(operation.real(mutator_, a.real, b.real), result.text(16)));
}

}  // namespace thunkery::test
