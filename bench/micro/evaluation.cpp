// The cost of thunks, calls, exceptions and stacks.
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

struct Increment : Frame {
  static Code entry;
};
THUNKERY_ENTRY(Increment, mutator, value) {
  pop<Increment>(mutator);
  return return_value(mutator, Value::integer(value.as_integer() + 1));
}

struct Successor : Thunk {
  Value inner;
  Step compute(Mutator& mutator) const { return evaluate_for<Increment>(mutator, inner); }
  static Code entry;
};
THUNKERY_THUNK(Successor)

struct NativeSuccessor : Thunk {
  Value inner;
  Value compute(Mutator& mutator) const {
    return Value::integer(force(mutator, inner).as_integer() + 1);
  }
  static Code entry;
};
THUNKERY_THUNK(NativeSuccessor)

template <class T>
void build_and_force_nested(State& state) {
  Runtime runtime;
  repeat(state, runtime, [&](Mutator& mutator) {
    Value chain;
    for (std::size_t i = 0; i < size_of(state); ++i) chain = make<T>(mutator, chain);
    force(mutator, chain);
  });
  count_items(state);
  count_peak(state, runtime);
}
BENCHMARK(build_and_force_nested<Successor>)->Arg(100)->Arg(10'000'000);
BENCHMARK(build_and_force_nested<NativeSuccessor>)->Arg(10)->Arg(10'000);

/// Calls `function` on one less and on itself, until that is 0.
struct CountDown : Function<2> {
  static Step call(Mutator& mutator, Value function, Value n) {
    if (n == Value::integer(0)) return return_value(mutator, n);
    return thunkery::call(mutator, function, function, Value::integer(n.as_integer() - 1));
  }
  static Code entry;
};
THUNKERY_FUNCTION(CountDown)

void tail_call(State& state) {
  const Value function = make_static<CountDown>();
  repeat(state, [&](Mutator& mutator) {
    apply(mutator, function, function, Value::integer(static_cast<Int>(state.range(0) - 1)));
  });
  count_items(state);
}
BENCHMARK(tail_call)->Arg(1)->Arg(10'000);

void apply_one_argument_at_a_time(State& state) {
  const Value function = make_static<CountDown>();
  repeat(state,
         [&](Mutator& mutator) { apply(mutator, apply(mutator, function, function), Value{}); });
}
BENCHMARK(apply_one_argument_at_a_time);

void raise_through_frames(State& state) {
  repeat(state, [&](Mutator& mutator) {
    run(mutator, [&] {
      push_handler<Increment>(mutator);
      for (std::size_t i = 0; i < size_of(state); ++i) push<Increment>(mutator);
      return raise(mutator, Value{});
    });
  });
}
BENCHMARK(raise_through_frames)->Arg(0)->Arg(1000);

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

struct Echo : Frame {
  static Code entry;
};
THUNKERY_ENTRY(Echo, mutator, value) {
  pop<Echo>(mutator);
  push<Echo>(keeping(mutator, value));
  return suspend(mutator, value);
}

struct StartEcho : Function<1> {
  static Step call(Mutator& mutator, Value value) {
    push<Echo>(keeping(mutator, value));
    return return_value(mutator, value);
  }
  static Code entry;
};
THUNKERY_FUNCTION(StartEcho)

void make_resume_and_abandon_a_stack(State& state) {
  const Value start = make_static<StartEcho>();
  repeat(state, [&](Mutator& mutator) { resume(mutator, make_stack(mutator, start), Value{}); });
}
BENCHMARK(make_resume_and_abandon_a_stack);

void resume_and_suspend_each_of(State& state) {
  const Value start = make_static<StartEcho>();
  Runtime runtime;
  const Root stacks{runtime.mutator, make_array(runtime.mutator, size_of(state))};
  for (std::size_t i = 0; i < stacks->size(); ++i) {
    const Value stack = make_stack(runtime.mutator, start);
    store(runtime.mutator, stacks, i, stack);
  }
  repeat(state, runtime, [&](Mutator& mutator) {
    for (std::size_t i = 0; i < stacks->size(); ++i)
      resume(mutator, stacks->at(i).as<Stack>(), Value{});
  });
  count_items(state);
  count_peak(state, runtime);
}
BENCHMARK(resume_and_suspend_each_of)->Arg(1)->Arg(100'000);

}  // namespace
}  // namespace microbench
