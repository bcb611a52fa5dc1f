// The cost of ephemerons, finalizers, resources and identities, with their share of collection.
#include "micro/microbench.hpp"

namespace microbench {
namespace {

/// Calls `watch(Mutator&, Value key)` on new keys, of which the latest so many stay alive, and
/// keeps the result as long.
template <class Watch>
void watch_new_keys(State& state, Watch watch) {
  Runtime runtime;
  const Root kept{runtime.mutator, make_array(runtime.mutator, 2 * size_of(state))};
  std::size_t next = 0;
  repeat(state, runtime, [&](Mutator& mutator) {
    next = next + 2 == kept->size() ? 0 : next + 2;
    const Value key = make<Cons>(interruptible(mutator), 1, List{});
    store(mutator, kept, next, key);
    const Value result = watch(mutator, key);
    store(mutator, kept, next + 1, result);
  });
}

void weak_pointer(State& state) {
  watch_new_keys(state, [](Mutator& mutator, Value key) { return make_weak(mutator, key); });
}
BENCHMARK(weak_pointer)->Arg(10)->Arg(1'000'000);

struct Ignore : Function<1> {
  static Value call(Mutator& /*mutator*/, Value key) { return key; }
  static Code entry;
};
THUNKERY_FUNCTION(Ignore)

void finalizer(State& state) {
  const Value ignore = make_static<Ignore>();
  watch_new_keys(state, [&](Mutator& mutator, Value key) {
    add_finalizer(mutator, key, ignore);
    return Value{};
  });
}
BENCHMARK(finalizer)->Arg(10)->Arg(1'000'000);

void resource(State& state) {
  watch_new_keys(state, [](Mutator& mutator, Value /*key*/) {
    return make_resource(mutator, nullptr, 64, [](void* /*data*/) {});
  });
}
BENCHMARK(resource)->Arg(10)->Arg(1'000'000);

void first_identity(State& state) {
  watch_new_keys(state, [](Mutator& mutator, Value key) {
    DoNotOptimize(identity(mutator, key));
    return Value{};
  });
}
BENCHMARK(first_identity)->Arg(10)->Arg(1'000'000);

void stable_pointer(State& state) {
  repeat(state, [](Mutator& mutator) { StablePointer{mutator.heap(), Value{}}.free(); });
}
BENCHMARK(stable_pointer);

}  // namespace
}  // namespace microbench
