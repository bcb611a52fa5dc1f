// Floating point, which is mostly the C library's.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "primitives/compare.hpp"
#include "primitives/numerals.hpp"
#include "primitives/primitives.hpp"

namespace ocamlrun {
namespace {

template <double (*Function)(double)>
double unary(double x) {
  return Function(x);
}

template <double (*Function)(double, double)>
double binary(double x, double y) {
  return Function(x, y);
}

template <class Operator>
auto on_reals(double x, double y) {
  return Operator{}(x, y);
}

/// The constructors of `fpclass`.
Int classify(double x) {
  constexpr std::array classes{FP_NORMAL, FP_SUBNORMAL, FP_ZERO, FP_INFINITE, FP_NAN};
  return std::find(classes.begin(), classes.end(), std::fpclassify(x)) - classes.begin();
}

Value split_exponent(Mutator& mutator, double x) {
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  return make_record(mutator, fraction, exponent);
}

Value split_fraction(Mutator& mutator, double x) {
  double whole = 0;
  const double fraction = std::modf(x, &whole);
  return make_record(mutator, fraction, whole);
}

double real_of_string(std::string_view text) {
  const std::optional<double> x = parse_real(text);
  if (!x) throw_failure("float_of_string");
  return *x;
}

}  // namespace

void add_float_primitives(Primitives& primitives) {
  primitives.add<on_reals<std::plus<>>>("caml_add_float");
  primitives.add<on_reals<std::minus<>>>("caml_sub_float");
  primitives.add<on_reals<std::multiplies<>>>("caml_mul_float");
  primitives.add<on_reals<std::divides<>>>("caml_div_float");
  primitives.add("caml_neg_float", [](double x) { return -x; });

  primitives.add<on_reals<std::equal_to<>>>("caml_eq_float");
  primitives.add<on_reals<std::not_equal_to<>>>("caml_neq_float");
  primitives.add<on_reals<std::less<>>>("caml_lt_float");
  primitives.add<on_reals<std::less_equal<>>>("caml_le_float");
  primitives.add<on_reals<std::greater<>>>("caml_gt_float");
  primitives.add<on_reals<std::greater_equal<>>>("caml_ge_float");
  primitives.add("caml_float_compare",
                 [](double x, double y) { return as_sign(order_totally(x, y)); });

  primitives.add<unary<acos>>("caml_acos_float");
  primitives.add<unary<acosh>>("caml_acosh_float");
  primitives.add<unary<asin>>("caml_asin_float");
  primitives.add<unary<asinh>>("caml_asinh_float");
  primitives.add<unary<atan>>("caml_atan_float");
  primitives.add<unary<atanh>>("caml_atanh_float");
  primitives.add<unary<cbrt>>("caml_cbrt_float");
  primitives.add<unary<ceil>>("caml_ceil_float");
  primitives.add<unary<cos>>("caml_cos_float");
  primitives.add<unary<cosh>>("caml_cosh_float");
  primitives.add<unary<erf>>("caml_erf_float");
  primitives.add<unary<erfc>>("caml_erfc_float");
  primitives.add<unary<exp>>("caml_exp_float");
  primitives.add<unary<exp2>>("caml_exp2_float");
  primitives.add<unary<expm1>>("caml_expm1_float");
  primitives.add<unary<floor>>("caml_floor_float");
  primitives.add<unary<log>>("caml_log_float");
  primitives.add<unary<log10>>("caml_log10_float");
  primitives.add<unary<log1p>>("caml_log1p_float");
  primitives.add<unary<log2>>("caml_log2_float");
  primitives.add<unary<round>>("caml_round_float");
  primitives.add<unary<sin>>("caml_sin_float");
  primitives.add<unary<sinh>>("caml_sinh_float");
  primitives.add<unary<sqrt>>("caml_sqrt_float");
  primitives.add<unary<tan>>("caml_tan_float");
  primitives.add<unary<tanh>>("caml_tanh_float");
  primitives.add<unary<trunc>>("caml_trunc_float");
  primitives.add<binary<atan2>>("caml_atan2_float");
  primitives.add<binary<copysign>>("caml_copysign_float");
  primitives.add<binary<fmod>>("caml_fmod_float");
  primitives.add<binary<hypot>>("caml_hypot_float");
  primitives.add<binary<nextafter>>("caml_nextafter_float");
  primitives.add<binary<pow>>("caml_power_float");
  primitives.add<unary<fabs>>("caml_abs_float");
  primitives.add("caml_fma_float", [](double x, double y, double z) { return std::fma(x, y, z); });
  primitives.add("caml_ldexp_float",
                 [](double x, int exponent) { return std::ldexp(x, exponent); });
  primitives.add<split_exponent>("caml_frexp_float");
  primitives.add<split_fraction>("caml_modf_float");
  primitives.add<classify>("caml_classify_float");
  primitives.add("caml_signbit_float", [](double x) { return std::signbit(x); });

  primitives.add("caml_float_of_int", [](Int n) { return static_cast<double>(n); });
  primitives.add<real_of_string>("caml_float_of_string");
  primitives.add<format_real>("caml_format_float");
  primitives.add<format_real_in_hex>("caml_hexstring_of_float");
}

}  // namespace ocamlrun
