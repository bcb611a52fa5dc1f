// What the microbenchmarks share.
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>

#include "workloads/common.hpp"

namespace microbench {

using namespace thunkery;  // NOLINT(google-build-using-namespace)
using benchmark::DoNotOptimize;
using benchmark::State;
using workloads::Cons;
using workloads::List;

struct Runtime {
  Heap heap;
  Mutator mutator{heap};
};

inline std::size_t size_of(const State& state) { return static_cast<std::size_t>(state.range(0)); }

inline void count_items(State& state) {
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

/// Runs `body(Mutator&)` once in each iteration.
template <class Body>
void repeat(State& state, Runtime& runtime, Body body) {
  for ([[maybe_unused]] auto _ : state) {
    body(runtime.mutator);
    benchmark::ClobberMemory();
  }
}

template <class Body>
void repeat(State& state, Body body) {
  Runtime runtime;
  repeat(state, runtime, body);
}

/// For a benchmark whose point is the memory that it takes.
inline void count_peak(State& state, const Runtime& runtime) {
  state.counters["peak_MiB"] =
      static_cast<double>(runtime.heap.statistics().peak_footprint_bytes) / (1U << 20U);
}

}  // namespace microbench
