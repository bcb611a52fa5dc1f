// The cost of the heaps, allocation, frames and polls that features/ leaves out.
#include "micro/microbench.hpp"

namespace microbench {
namespace {

void create_use_and_destroy_a_heap(State& state) {
  for ([[maybe_unused]] auto _ : state) {
    Runtime runtime;
    DoNotOptimize(make<Cons>(runtime.mutator, 1, List{}).bits());
  }
}
BENCHMARK(create_use_and_destroy_a_heap);

void allocate(State& state) {
  repeat(state, [](Mutator& mutator) { make<Cons>(mutator, 1, List{}); });
}
BENCHMARK(allocate);

void allocate_three_with_one_check(State& state) {
  repeat(state, [](Mutator& mutator) {
    auto room = reserve<Cons, Cons, Cons>(mutator);
    room.make<Cons>(1, room.make<Cons>(2, room.make<Cons>(3, List{})));
  });
}
BENCHMARK(allocate_three_with_one_check);

void read_a_field_by_index(State& state) {
  Runtime runtime;
  Value cell = make<Cell>(runtime.mutator, Value{});
  repeat(state, runtime, [&](Mutator& /*mutator*/) { DoNotOptimize(field(cell, 0).bits()); });
}
BENCHMARK(read_a_field_by_index);

struct Countdown : Frame {
  Int left;
  static Code entry;
};

THUNKERY_ENTRY(Countdown, mutator, value) {
  const auto [left] = pop<Countdown>(mutator);
  if (left > 1) push<Countdown>(keeping(mutator, value), left - 1);
  return return_value(mutator, value);
}

void push_and_return(State& state) {
  repeat(state, [&](Mutator& mutator) {
    run(mutator, [&] {
      push<Countdown>(mutator, static_cast<Int>(state.range(0)));
      return return_value(mutator, Value{});
    });
  });
  count_items(state);
}
BENCHMARK(push_and_return)->Arg(1)->Arg(10'000);

void poll_with_no_request(State& state) {
  repeat(state, [](Mutator& mutator) { poll(mutator); });
}
BENCHMARK(poll_with_no_request);

void interrupt_and_poll(State& state) {
  Runtime runtime;
  runtime.mutator.set_interrupt_handler([](Mutator& /*mutator*/) {});
  repeat(state, runtime, [](Mutator& mutator) {
    mutator.interrupt();
    poll(mutator);
  });
}
BENCHMARK(interrupt_and_poll);

void allocate_with_a_request_deferred(State& state) {
  Runtime runtime;
  runtime.mutator.interrupt();
  repeat(state, runtime, [](Mutator& mutator) { make<Cons>(mutator, 1, List{}); });
}
BENCHMARK(allocate_with_a_request_deferred);

}  // namespace
}  // namespace microbench
