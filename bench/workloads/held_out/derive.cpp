// Symbolic differentiation: many constructors, shared subterms, and results of very unequal size.
#include "workloads/common.hpp"

namespace workloads {
namespace {

constexpr Value zero = Value::integer(0);
constexpr Value one = Value::integer(1);
constexpr Value variable = Value::integer(2);

struct Num : Constructor<0, 4> {
  Int k;
};
struct Add : Constructor<1, 4> {
  Value a;
  Value b;
};
struct Mul : Constructor<2, 4> {
  Value a;
  Value b;
};
struct Pow : Constructor<3, 4> {
  Value a;
  Int k;
};

struct Kept : Constructor<0, 1> {
  Value head;
  Ref<Kept> tail;
};

Value add(Mutator& mutator, Value a, Value b) {
  if (a == zero) return b;
  if (b == zero) return a;
  return make<Add>(mutator, a, b);
}

Value mul(Mutator& mutator, Value a, Value b) {
  if (a == zero || b == zero) return zero;
  if (a == one) return b;
  if (b == one) return a;
  return make<Mul>(mutator, a, b);
}

Value generate(Mutator& mutator, int depth, Int seed) {
  const Int choice = seed / 16 % 8;
  if (depth == 0) return choice < 6 ? variable : Value{make<Num>(mutator, 2 + seed % 8)};
  const Root a{mutator, generate(mutator, depth - 1, next_random(seed))};
  if (choice == 0) return make<Pow>(mutator, a, 2 + seed % 4);
  const Value b = generate(mutator, depth - 1, next_random(seed / 2 + 1));
  if (choice < 5) return make<Add>(mutator, a, b);
  return make<Mul>(mutator, a, b);
}

Value derivative(Mutator& mutator, Value e) {
  if (e.is_immediate()) return e == variable ? one : zero;
  if (e.matches<Add>()) {
    Root saved{mutator, e.as<Add>()->b};
    const Value left = derivative(mutator, e.as<Add>()->a);
    const Value b = saved;
    saved = left;
    const Value right = derivative(mutator, b);
    return add(mutator, saved, right);
  }
  if (e.matches<Mul>()) {
    const Root product{mutator, e.as<Mul>()};
    const Value of_a = derivative(mutator, product->a);
    const Root left{mutator, mul(mutator, of_a, product->b)};
    const Value of_b = derivative(mutator, product->b);
    const Value right = mul(mutator, product->a, of_b);
    return add(mutator, left, right);
  }
  if (e.matches<Num>()) return zero;
  auto [a, k] = *e.as<Pow>();
  Value factor = make<Num>(keeping(mutator, a), k);
  const Value lower = k == 2 ? a : Value{make<Pow>(keeping(mutator, a, factor), a, k - 1)};
  const Root base{mutator, a};
  const Root outer{mutator, mul(mutator, factor, lower)};
  const Value inner = derivative(mutator, base);
  return mul(mutator, outer, inner);
}

std::int64_t power(std::int64_t x, Int k) { return k == 1 ? x : wrap(x * power(x, k - 1)); }

std::int64_t eval(std::int64_t x, Value e) {
  if (e.is_immediate()) return e == variable ? x : e.as_integer();
  if (e.matches<Add>()) return wrap(eval(x, e.as<Add>()->a) + eval(x, e.as<Add>()->b));
  if (e.matches<Mul>()) return wrap(eval(x, e.as<Mul>()->a) * eval(x, e.as<Mul>()->b));
  if (e.matches<Num>()) return e.as<Num>()->k;
  return power(eval(x, e.as<Pow>()->a), e.as<Pow>()->k);
}

}  // namespace

Checksum derive(Mutator& mutator, Size n) {
  Root kept{mutator, Ref<Kept>{}};
  Checksum total = 0;
  Int seed = 1;
  for (Size i = 1; i <= n; ++i) {
    Value e = generate(mutator, 5, seed);
    for (int order = 0; order < 4; ++order) e = derivative(mutator, e);
    total = mix(total, eval(3, e));
    if (i % 16 == 0) kept = make<Kept>(mutator, e, kept);
    seed = next_random(next_random(next_random(seed)));
  }
  for (Ref<Kept> rest = kept; rest; rest = rest->tail) total = mix(total, eval(5, rest->head));
  return total;
}

}  // namespace workloads
