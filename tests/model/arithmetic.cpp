// The random mutator's big integers. The model computes with GMP's mpz layer, outside the heap.
#include <gmp.h>

#include <charconv>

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
  Value (*cpp)(Mutator&, Value, Value);
  thk_value (*c)(thk_mutator*, thk_value, thk_value);
};

template <thk_division Division>
thk_value divide_from_c(thk_mutator* mutator, thk_value a, thk_value b) {
  return thk_big_divide(mutator, a, b, Division);
}

constexpr std::size_t first_division = 4;
constexpr std::array<Operation, 8> operations{{
    {[](mpz_ptr result, mpz_srcptr a, mpz_srcptr /*b*/) { mpz_neg(result, a); },
     [](Mutator& mutator, Value a, Value /*b*/) { return big::negate(mutator, a); },
     [](thk_mutator* mutator, thk_value a, thk_value /*b*/) { return thk_big_negate(mutator, a); }},
    {mpz_add, big::add<Mutator&>, thk_big_add},
    {mpz_sub, big::subtract<Mutator&>, thk_big_subtract},
    {mpz_mul, big::multiply<Mutator&>, thk_big_multiply},
    {mpz_tdiv_q, big::quot<Mutator&>, divide_from_c<THK_QUOT>},
    {mpz_tdiv_r, big::rem<Mutator&>, divide_from_c<THK_REM>},
    {mpz_fdiv_q, big::div<Mutator&>, divide_from_c<THK_DIV>},
    {mpz_fdiv_r, big::mod<Mutator&>, divide_from_c<THK_MOD>},
}};

/// Empty if it does not fit.
template <class Native>
std::optional<Native> native_from(const std::string& digits) {
  Native n{};
  const bool fits =
      std::from_chars(digits.data(), digits.data() + digits.size(), n, 16).ec == std::errc{};
  return fits ? std::optional{n} : std::nullopt;
}

template <class Native>
std::optional<Native> convert_from_c(bool (*convert)(thk_value, Native*), Value value) {
  if (Native n{}; convert(value, &n)) return n;
  if (thk_last_error() != THK_OUT_OF_RANGE) rethrow_last_error();
  thk_clear_error();
  return std::nullopt;
}

void check_conversions(Value real, const std::string& digits, bool in_c) {
  require(in_c ? thk_big_is_integer(real) : big::is_integer(real), "an integer is not one");
  require((in_c ? text_from(thk_big_to_string(real, 16)) : big::to_string(real, 16)) == digits,
          "an integer is written wrongly");
  require((in_c ? convert_from_c(thk_big_to_int64, real) : big::to_int64(real)) ==
              native_from<std::int64_t>(digits),
          "a signed conversion differs");
  require((in_c ? convert_from_c(thk_big_to_uint64, real) : big::to_uint64(real)) ==
              native_from<std::uint64_t>(digits),
          "an unsigned conversion differs");
}

}  // namespace

Both RandomMutator::born_integer(Value real, const std::string& digits) {
  check_conversions(real, digits, in_c());
  const Number number{digits};
  if (mpz_cmp_si(&number.value, min_integer) >= 0 && mpz_cmp_si(&number.value, max_integer) <= 0) {
    const auto small = static_cast<Int>(mpz_get_si(&number.value));
    require(real.bits() == Value::integer(small).bits(), "a small result differs");
    return {real, small};
  }
  require(real.is_pointer(), "a big result is an immediate");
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

  const std::string digits = number.text(16);
  if (const auto n = native_from<std::int64_t>(digits); n && one_in(2)) {
    return born_integer(
        in_c() ? unless_failed(thk_big_from_int64(c_mutator_, *n)) : big::from_int64(mutator_, *n),
        digits);
  }
  if (const auto n = native_from<std::uint64_t>(digits); n && one_in(2)) {
    return born_integer(in_c() ? unless_failed(thk_big_from_uint64(c_mutator_, *n))
                               : big::from_uint64(mutator_, *n),
                        digits);
  }
  const auto base = static_cast<int>(2 + below(35));
  const std::string text = number.text(base);
  return born_integer(in_c()
                          ? unless_failed(thk_big_parse(c_mutator_, text.data(), text.size(), base))
                          : big::parse(mutator_, text, base),
                      digits);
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
  const std::strong_ordering order =
      in_c() ? unless_failed(thk_big_compare(a.real, b.real)).as_integer() <=> 0
             : big::compare(a.real, b.real);
  require(order == (mpz_cmp(&left.value, &right.value) <=> 0), "a comparison differs");

  const std::size_t index = below(operations.size());
  const Operation& operation = operations[index];
  const auto operate = [&] {
    return in_c() ? unless_failed(operation.c(c_mutator_, a.real, b.real))
                  : operation.cpp(mutator_, a.real, b.real);
  };
  if (index >= first_division && mpz_sgn(&right.value) == 0)
    return require_thrown<std::domain_error>(operate, "a division by zero was not refused");
  Number result;
  operation.model(&result.value, &left.value, &right.value);
  keep(born_integer(operate(), result.text(16)));
}

}  // namespace thunkery::test
