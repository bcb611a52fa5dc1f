// The cost of the thunks, calls and exceptions that features/ leaves out.
#include "micro/microbench.hpp"

namespace microbench {
namespace {

struct Stream : Constructor<0, 1> {
  Int head;
  Value tail;
};

struct From : Thunk {
  Int n;
  Step compute(Mutator& mutator) const {
    auto room = reserve<From, Stream>(mutator);
    return return_value(mutator, room.make<Stream>(n, room.make<From>(n + 1)));
  }
  static Code entry;
};
THUNKERY_THUNK(From)

void consume_a_stream(State& state, bool is_a_caf) {
  static const Value caf = make_static<From>(0);
  Runtime runtime;
  repeat(state, runtime, [&](Mutator& mutator) {
    Value stream = is_a_caf ? caf : make<From>(mutator, 0);
    for (std::size_t i = 0; i < size_of(state); ++i)
      stream = force(mutator, stream).as<Stream>()->tail;
  });
  count_items(state);
  count_peak(state, runtime);
}
BENCHMARK_CAPTURE(consume_a_stream, thunk, false)->Arg(100)->Arg(100'000'000);
BENCHMARK_CAPTURE(consume_a_stream, caf, true)->Arg(100'000'000);

struct NativeSuccessor : Thunk {
  Value inner;
  Value compute(Mutator& mutator) const {
    return Value::integer(force(mutator, inner).as_integer() + 1);
  }
  static Code entry;
};
THUNKERY_THUNK(NativeSuccessor)

void build_and_force_natively(State& state) {
  Runtime runtime;
  repeat(state, runtime, [&](Mutator& mutator) {
    Value chain;
    for (std::size_t i = 0; i < size_of(state); ++i) chain = make<NativeSuccessor>(mutator, chain);
    force(mutator, chain);
  });
  count_items(state);
  count_peak(state, runtime);
}
BENCHMARK(build_and_force_natively)->Arg(10)->Arg(10'000);

struct First : Function<2> {
  static Value call(Mutator& /*mutator*/, Value first, Value /*second*/) { return first; }
  static Code entry;
};
THUNKERY_FUNCTION(First)

void apply_one_argument_at_a_time(State& state) {
  const Value function = make_static<First>();
  repeat(state,
         [&](Mutator& mutator) { apply(mutator, apply(mutator, function, function), Value{}); });
}
BENCHMARK(apply_one_argument_at_a_time);

void raise_into_cpp(State& state) {
  repeat(state, [](Mutator& mutator) {
    try {
      run(mutator, [&] { return raise(mutator, Value{}); });
    } catch (const Raised& raised) {
      DoNotOptimize(raised.value().bits());
    }
  });
}
BENCHMARK(raise_into_cpp);

}  // namespace
}  // namespace microbench
