#include "thunkery/big_integer.hpp"

#include <gmpxx.h>

#include <set>
#include <stdexcept>

#include "tests/support/fixture.hpp"

namespace thunkery::test {
namespace {

mpz_class power_of_two(unsigned exponent) { return mpz_class{1} << exponent; }

/// Either side of zero, of the immediates, of machine integers and of each limb.
std::set<mpz_class> boundaries() {
  std::set<mpz_class> numbers{4 - power_of_two(64), 7, -7};
  const auto immediate_bits = static_cast<unsigned>(std::bit_width(static_cast<Word>(max_integer)));
  for (const unsigned exponent :
       {0U, immediate_bits / 2, immediate_bits, 32U, 63U, 64U, 128U, 192U}) {
    for (const int offset : {-1, 0, 1}) {
      numbers.insert(power_of_two(exponent) + offset);
      numbers.insert(-power_of_two(exponent) + offset);
    }
  }
  return numbers;
}

mpz_class floor_quotient(const mpz_class& a, const mpz_class& b) {
  mpz_class quotient;
  mpz_fdiv_q(quotient.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
  return quotient;
}

struct Arithmetic : Runtime {
  using Runtime::Runtime;

  Value from(const mpz_class& n) { return big::parse(mutator, n.get_str(16), 16); }

  /// Reads the closure itself, so that the normal form is checked too.
  static void expect(Value value, const mpz_class& expected, const char* operation) {
    const bool is_small =
        expected >= static_cast<long>(min_integer) && expected <= static_cast<long>(max_integer);
    ASSERT_EQ(value.is_immediate(), is_small) << operation << " should give " << expected.get_str();
    ASSERT_EQ(big::to_string(value), expected.get_str()) << operation;
    if (is_small) return;
    ASSERT_EQ(value.closure()->length(), mpz_size(expected.get_mpz_t()) * sizeof(mp_limb_t));
  }

  void check_all(const mpz_class& x, const mpz_class& y) {
    const Root a{mutator, from(x)};
    const Root b{mutator, from(y)};
    check_all(a, b, x, y);
  }

  void check_all(const Root<>& a, const Root<>& b, const mpz_class& x, const mpz_class& y) {
    expect(big::add(mutator, a, b), x + y, "add");
    expect(big::subtract(mutator, a, b), x - y, "subtract");
    expect(big::multiply(mutator, a, b), x * y, "multiply");
    expect(big::multiply(mutator, a, a), x * x, "square");
    EXPECT_EQ(big::compare(a, b), cmp(x, y) <=> 0);
    if (y == 0) return;
    expect(big::quot(mutator, a, b), x / y, "quot");
    expect(big::rem(mutator, a, b), x % y, "rem");
    expect(big::div(mutator, a, b), floor_quotient(x, y), "div");
    expect(big::mod(mutator, a, b), x - floor_quotient(x, y) * y, "mod");
  }
};

TEST(BigInteger, AgreesWithMpzAroundEveryBoundaryUnderStress) {
  Arithmetic arithmetic{"verify,stress"};
  for (const mpz_class& x : boundaries()) {
    Arithmetic::expect(big::negate(arithmetic.mutator, arithmetic.from(x)), -x, "negate");
    for (const mpz_class& y : boundaries()) {
      arithmetic.check_all(x, y);
      ASSERT_FALSE(HasFailure()) << x.get_str() << " and " << y.get_str();
    }
  }
}

TEST(BigInteger, BothOperandsMayBeOneClosure) {
  Arithmetic arithmetic{"verify,stress"};
  std::set<mpz_class> numbers = boundaries();
  numbers.insert({power_of_two(2000) - 1, 1 - power_of_two(2000)});
  for (const mpz_class& x : numbers) {
    const Root a{arithmetic.mutator, arithmetic.from(x)};
    arithmetic.check_all(a, a, x, x);
    Arithmetic::expect(a, x, "being an operand");
  }
}

TEST(BigInteger, AgreesWithMpzOnRandomNumbersUpToLargeClosures) {
  Arithmetic arithmetic{"verify,stress=3"};
  gmp_randclass random{gmp_randinit_default};
  for (unsigned long bits = 8; bits < 400'000; bits = bits * 3 / 2) {
    const mpz_class x = random.get_z_bits(bits);
    arithmetic.check_all(x, -random.get_z_bits(bits / 3));
    arithmetic.check_all(-random.get_z_bits(bits / 2), x);
    // Nearly all of the room for the difference goes unused.
    arithmetic.check_all(x, x + power_of_two(100));
    ASSERT_FALSE(HasFailure()) << bits << " bits";
  }
}

TEST(BigInteger, ASmallResultDoesNotKeepTheRoomOfALargeOne) {
  Arithmetic arithmetic;
  const Root a{arithmetic.mutator, arithmetic.from(power_of_two(8'000'000) + power_of_two(100))};
  const Value b = arithmetic.from(power_of_two(8'000'000));
  const Root difference{arithmetic.mutator, big::subtract(arithmetic.mutator, a, b)};
  arithmetic.major();
  EXPECT_LT(arithmetic.statistics().live_bytes, 1100 * kib);
}

TEST(BigInteger, ConvertsToAndFromMachineIntegersExactlyWhenTheyFit) {
  Arithmetic arithmetic{"verify,stress"};
  for (const mpz_class& x : boundaries()) {
    const auto as_signed = big::to_int64(arithmetic.from(x));
    const auto as_unsigned = big::to_uint64(arithmetic.from(x));
    ASSERT_EQ(as_signed.has_value(), x >= -power_of_two(63) && x < power_of_two(63)) << x.get_str();
    ASSERT_EQ(as_unsigned.has_value(), x >= 0 && x < power_of_two(64)) << x.get_str();
    if (as_signed) {
      EXPECT_EQ(std::to_string(*as_signed), x.get_str());
      Arithmetic::expect(big::from_int64(arithmetic.mutator, *as_signed), x, "from_int64");
    }
    if (as_unsigned) {
      EXPECT_EQ(std::to_string(*as_unsigned), x.get_str());
      Arithmetic::expect(big::from_uint64(arithmetic.mutator, *as_unsigned), x, "from_uint64");
    }
  }
}

TEST(BigInteger, ReadsAndWritesEveryBase) {
  Arithmetic arithmetic;
  for (int base = 2; base <= 36; ++base) {
    for (const mpz_class& x : boundaries()) {
      const Value value = big::parse(arithmetic.mutator, x.get_str(-base), base);
      Arithmetic::expect(value, x, "parse");
      ASSERT_EQ(big::to_string(value, base), x.get_str(base));
    }
  }
}

TEST(BigInteger, ReadsTextAsPeopleTypeItEvenFromTheHeap) {
  Arithmetic arithmetic{"verify,stress"};
  const auto parsed = [&](std::string_view text) {
    return big::to_string(big::parse(arithmetic.mutator, text));
  };
  EXPECT_EQ(parsed(" \t+000123\r\n"), "123");
  EXPECT_EQ(parsed("-0"), "0");
  const std::string digits(100, '9');
  EXPECT_EQ(parsed(view(make_bytes(arithmetic.mutator, digits))), digits);
}

TEST(BigInteger, BadInputIsNamed) {
  Runtime runtime;
  Mutator& mutator = runtime.mutator;
  EXPECT_THAT([&] { big::parse(mutator, " 12a"); },
              throws<std::invalid_argument>("'a', at offset 3, is not a digit in base 10"));
  EXPECT_THAT([&] { big::parse(mutator, "1\n2"); }, throws<std::invalid_argument>(R"('\n')"));
  EXPECT_THAT([&] { big::parse(mutator, " - "); },
              throws<std::invalid_argument>("at least one digit"));
  EXPECT_THAT([&] { big::parse(mutator, "1", 37); }, throws<std::invalid_argument>("not 37"));
  EXPECT_THAT([&] { big::to_string(Value{}, 1); }, throws<std::invalid_argument>("not 1"));
  EXPECT_THAT([&] { big::add(mutator, runtime.cons(1), Value{}); },
              throws<std::invalid_argument>("Cons is not an integer"));
  EXPECT_FALSE(big::is_integer(runtime.cons(1)));
  EXPECT_THROW(big::quot(mutator, Value::integer(1), Value::integer(0)), std::domain_error);
  EXPECT_THROW(big::mod(mutator, big::from_uint64(mutator, UINT64_MAX), Value::integer(0)),
               std::domain_error);
}

TEST(BigInteger, MayBeCopiedToAStatic) {
  Runtime runtime{"verify"};
  const char* text = "-18446744073709551616";
  const Root literal{runtime.mutator,
                     make_static_copy(*big::parse(runtime.mutator, text).closure())};
  runtime.make_all_old();
  EXPECT_EQ(big::to_string(literal), text);
}

TEST(BigInteger, KeepsTheCallersVariablesAndReportsExhaustion) {
  Runtime runtime{"verify,max-heap=8M"};
  Value kept = runtime.cons(5);
  Value number = Value::integer(3);
  EXPECT_THROW(while (true) number = big::multiply(keeping(runtime.mutator, kept), number, number),
               HeapExhausted);
  EXPECT_EQ(kept.as<Cons>()->head, 5);
}

}  // namespace
}  // namespace thunkery::test
