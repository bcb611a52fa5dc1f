// The cost of allocating, rooting, storing and collecting, on small and large inputs.
#include <vector>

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

void allocate_with_a_run_time_table(State& state) {
  const Info info = make_table({.name = "Block", .layout = PointersFirst{size_of(state)}});
  std::vector<Value> fields(size_of(state));
  repeat(state, [&](Mutator& mutator) { make_closure(mutator, info, fields); });
}
BENCHMARK(allocate_with_a_run_time_table)->Arg(2)->Arg(100);

void read_a_field_by_index(State& state) {
  Runtime runtime;
  Value cell = make<Cell>(runtime.mutator, Value{});
  repeat(state, runtime, [&](Mutator& /*mutator*/) { DoNotOptimize(field(cell, 0).bits()); });
}
BENCHMARK(read_a_field_by_index);

void allocate_an_array(State& state) {
  repeat(state, [&](Mutator& mutator) { make_array(mutator, size_of(state)); });
  count_items(state);
}
BENCHMARK(allocate_an_array)->Arg(4)->Arg(1000)->Arg(10'000)->Arg(10'000'000);

void allocate_pinned_bytes(State& state) {
  repeat(state, [&](Mutator& mutator) {
    make_raw_array<char>(mutator, size_of(state), Placement::pinned);
  });
}
BENCHMARK(allocate_pinned_bytes)->Arg(16)->Arg(4096)->Arg(1'000'000);

void root_a_value(State& state) {
  repeat(state, [](Mutator& mutator) {
    const Root root{mutator, Value{}};
    benchmark::ClobberMemory();
  });
}
BENCHMARK(root_a_value);

template <template <class> class Holder>
void hold_a_young_value(State& state) {
  Runtime runtime;
  const List list = make<Cons>(runtime.mutator, 1, List{});
  repeat(state, runtime, [&](Mutator& mutator) { const Holder<List> held{mutator.heap(), list}; });
}
BENCHMARK(hold_a_young_value<Handle>);
BENCHMARK(hold_a_young_value<Pin>);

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

/// Runs `write(Mutator&, Ref<Array>, List)` on an old array and a young value.
template <class Write>
void write_to_an_old_array(State& state, Write write) {
  Runtime runtime;
  const Root array{runtime.mutator, make_array(runtime.mutator, size_of(state))};
  runtime.make_all_old();
  const List young = make<Cons>(runtime.mutator, 1, List{});
  repeat(state, runtime, [&](Mutator& mutator) { write(mutator, array.get(), young); });
}

void store_young_in_old(State& state) {
  std::size_t index = 0;
  write_to_an_old_array(state, [&](Mutator& mutator, Ref<Array> array, List young) {
    index = (index + 7919) & (array->size() - 1);
    store(mutator, array, index, young);
  });
}
BENCHMARK(store_young_in_old)->Arg(16)->Arg(1 << 24);

void fill_old_with_young(State& state) {
  write_to_an_old_array(state, [](Mutator& mutator, Ref<Array> array, List young) {
    fill(mutator, array, 0, array->size(), young);
  });
  count_items(state);
}
BENCHMARK(fill_old_with_young)->Arg(16)->Arg(1'000'000);

void copy_young_into_old(State& state) {
  std::vector<Value> source;
  write_to_an_old_array(state, [&](Mutator& mutator, Ref<Array> array, List young) {
    source.resize(array->size(), young);
    copy(mutator, array, 0, source);
  });
  count_items(state);
}
BENCHMARK(copy_young_into_old)->Arg(16)->Arg(1'000'000);

/// Runs `body(Mutator&)` on a heap that holds one old list.
template <class Body>
void with_a_list(State& state, Body body) {
  Runtime runtime;
  const Root list{runtime.mutator,
                  workloads::range(runtime.mutator, 1, static_cast<Int>(state.range(0)))};
  runtime.make_all_old();
  repeat(state, runtime, body);
}

void minor_collection(State& state) {
  with_a_list(state, [](Mutator& mutator) { collect(mutator, Collection::minor); });
}
BENCHMARK(minor_collection)->Arg(10)->Arg(1'000'000);

void major_collection(State& state) {
  with_a_list(state, [](Mutator& mutator) { collect(mutator); });
  count_items(state);
}
BENCHMARK(major_collection)->Arg(10)->Arg(1'000'000);

void verify_the_heap(State& state) {
  with_a_list(state, [](Mutator& mutator) { DoNotOptimize(verify(mutator.heap()).size()); });
  count_items(state);
}
BENCHMARK(verify_the_heap)->Arg(10)->Arg(1'000'000);

}  // namespace
}  // namespace microbench
