// Big integers of so many decimal digits, beside GMP's own, which allocate with malloc.
#include "thunkery/big_integer.hpp"

#include <gmpxx.h>

#include <string>

#include "micro/microbench.hpp"

namespace microbench {
namespace {

void big_integers(State& state, Value (*operation)(Mutator&, Value, Value)) {
  Runtime runtime;
  const Root a{runtime.mutator, big::parse(runtime.mutator, std::string(size_of(state), '7'))};
  const Root b{runtime.mutator,
               big::parse(runtime.mutator, std::string(size_of(state) * 3 / 4, '3'))};
  repeat(state, runtime, [&](Mutator& mutator) { DoNotOptimize(operation(mutator, a, b).bits()); });
}

void mpz_integers(State& state, mpz_class (*operation)(const mpz_class&, const mpz_class&)) {
  const mpz_class a{std::string(size_of(state), '7')};
  const mpz_class b{std::string(size_of(state) * 3 / 4, '3')};
  for ([[maybe_unused]] auto _ : state) DoNotOptimize(operation(a, b).get_mpz_t()->_mp_size);
}

void sizes(benchmark::internal::Benchmark* benchmark) { benchmark->Arg(4)->Arg(40)->Arg(100'000); }

#define THUNKERY_COMPARE(name, sign)                                                              \
  BENCHMARK_CAPTURE(big_integers, name, [](Mutator& mutator, Value a, Value b) {                  \
    return big::name(mutator, a, b);                                                              \
  })->Apply(sizes);                                                                               \
  BENCHMARK_CAPTURE(mpz_integers, name, [](const mpz_class& a, const mpz_class& b) -> mpz_class { \
    return a sign b;                                                                              \
  })->Apply(sizes)

THUNKERY_COMPARE(add, +);
THUNKERY_COMPARE(multiply, *);
THUNKERY_COMPARE(quot, /);

}  // namespace
}  // namespace microbench
