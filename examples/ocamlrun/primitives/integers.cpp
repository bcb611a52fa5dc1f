// Int32, Int64 and Nativeint, and what `int` has beyond the machine's own operations.
#include <bit>
#include <climits>
#include <cmath>
#include <functional>
#include <limits>

#include "primitives/numerals.hpp"
#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

constexpr int int_bits = std::numeric_limits<Word>::digits - 1;

Int three_way(std::int64_t a, std::int64_t b) { return a == b ? 0 : (a < b ? -1 : 1); }

std::uint64_t parse_or_fail(std::string_view text, int bits, std::string_view failure) {
  const std::optional<std::uint64_t> n = parse_integer(text, bits);
  if (!n) throw_failure(failure);
  return *n;
}

/// OCaml leaves the result open if it does not fit, and C++ would leave everything open.
template <std::signed_integral Number>
Number truncate_real(double x) {
  constexpr Number least = std::numeric_limits<Number>::min();
  return std::fabs(x) < -static_cast<double>(least) ? static_cast<Number>(x) : least;
}

/// Arithmetic is done without sign, where it wraps around.
template <class T>
class BoxedArithmetic {
 public:
  static void add_to(Primitives& primitives, const std::string& prefix) {
    primitives.add<combine<std::plus<>>>(prefix + "add");
    primitives.add<combine<std::minus<>>>(prefix + "sub");
    primitives.add<combine<std::multiplies<>>>(prefix + "mul");
    primitives.add<combine<std::bit_and<>>>(prefix + "and");
    primitives.add<combine<std::bit_or<>>>(prefix + "or");
    primitives.add<combine<std::bit_xor<>>>(prefix + "xor");
    primitives.add<negate>(prefix + "neg");
    primitives.add(prefix + "div",
                   [](T a, T b) { return divides_all(b) ? negate(a) : T{a.n / b.n}; });
    primitives.add(prefix + "mod", [](T a, T b) { return divides_all(b) ? T{0} : T{a.n % b.n}; });
    primitives.add(prefix + "shift_left",
                   [](T a, std::size_t count) { return wrap(bits_of(a) << count % width); });
    primitives.add(prefix + "shift_right",
                   [](T a, std::size_t count) { return T{a.n >> count % width}; });
    primitives.add(prefix + "shift_right_unsigned",
                   [](T a, std::size_t count) { return wrap(bits_of(a) >> count % width); });
    primitives.add(prefix + "bswap",
                   [](T a) { return wrap(__builtin_bswap64(bits_of(a)) >> (64 - width)); });
    primitives.add(prefix + "compare", [](T a, T b) { return three_way(a.n, b.n); });
    primitives.add(prefix + "of_int", [](Number n) { return T{n}; });
    primitives.add(prefix + "to_int", [](T a) { return a.n; });
    primitives.add(prefix + "of_float", [](double x) { return T{truncate_real<Number>(x)}; });
    primitives.add(prefix + "to_float", [](T a) { return static_cast<double>(a.n); });
    primitives.add(prefix + "format",
                   [](std::string_view format, T a) { return format_integer(format, a.n, width); });
  }

  static T parse(std::string_view text, std::string_view failure) {
    return wrap(parse_or_fail(text, width, failure));
  }

  template <class From>
  static T convert(From other) {
    return T{static_cast<Number>(other.n)};
  }

 private:
  using Number = typename T::Representation;
  static constexpr int width = sizeof(Number) * CHAR_BIT;

  static std::uint64_t bits_of(T a) { return static_cast<std::make_unsigned_t<Number>>(a.n); }
  static T wrap(std::uint64_t bits) { return T{static_cast<Number>(bits)}; }
  static T negate(T a) { return wrap(-bits_of(a)); }

  template <class Combine>
  static T combine(T a, T b) {
    return wrap(Combine{}(bits_of(a), bits_of(b)));
  }

  /// Whether it is -1, by which the processor cannot divide the least number. Throws for 0.
  static bool divides_all(T divisor) {
    if (divisor.n == 0) throw_predefined(Predefined::division_by_zero);
    return divisor.n == -1;
  }
};

}  // namespace

void add_integer_primitives(Primitives& primitives) {
  using Text = std::string_view;
  primitives.add<three_way>("caml_int_compare");
  primitives.add<truncate_real<Int>>("caml_int_of_float");
  primitives.add("caml_bswap16", [](std::uint16_t n) { return __builtin_bswap16(n); });
  primitives.add("caml_format_int",
                 [](Text format, Int n) { return format_integer(format, n, int_bits); });
  primitives.add("caml_int_of_string",
                 [](Text text) { return parse_or_fail(text, int_bits, "int_of_string"); });

  using Of32 = BoxedArithmetic<Int32>;
  using Of64 = BoxedArithmetic<Int64>;
  using OfNative = BoxedArithmetic<Nativeint>;
  Of32::add_to(primitives, "caml_int32_");
  Of64::add_to(primitives, "caml_int64_");
  OfNative::add_to(primitives, "caml_nativeint_");
  primitives.add("caml_int32_of_string",
                 [](Text text) { return Of32::parse(text, "Int32.of_string"); });
  primitives.add("caml_int64_of_string",
                 [](Text text) { return Of64::parse(text, "Int64.of_string"); });
  primitives.add("caml_nativeint_of_string",
                 [](Text text) { return OfNative::parse(text, "Nativeint.of_string"); });

  primitives.add<Of64::convert<Int32>>("caml_int64_of_int32");
  primitives.add<Of32::convert<Int64>>("caml_int64_to_int32");
  primitives.add<Of64::convert<Nativeint>>("caml_int64_of_nativeint");
  primitives.add<OfNative::convert<Int64>>("caml_int64_to_nativeint");
  primitives.add<OfNative::convert<Int32>>("caml_nativeint_of_int32");
  primitives.add<Of32::convert<Nativeint>>("caml_nativeint_to_int32");

  primitives.add("caml_int32_bits_of_float",
                 [](double x) { return std::bit_cast<Int32>(static_cast<float>(x)); });
  primitives.add("caml_int32_float_of_bits",
                 [](Int32 n) { return double{std::bit_cast<float>(n)}; });
  primitives.add("caml_int64_bits_of_float", [](double x) { return std::bit_cast<Int64>(x); });
  primitives.add("caml_int64_float_of_bits", [](Int64 n) { return std::bit_cast<double>(n); });
}

}  // namespace ocamlrun
