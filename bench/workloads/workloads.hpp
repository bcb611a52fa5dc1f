// The workloads on Thunkery, and their catalogue.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "stalls.hpp"
#include "thunkery/thunkery.hpp"
#include "workloads/c/workloads.h"

namespace workloads {

using bench::Stalls;
using Checksum = std::int64_t;
using Size = std::int32_t;

// The reference workloads. Each allocates the same closures, in the same order, as its definition
// in bench/peers/workloads.ml, and returns the same checksum.
Checksum lists(thunkery::Mutator& mutator, Size n);
Checksum sieve(thunkery::Mutator& mutator, Size n);
Checksum trees(thunkery::Mutator& mutator, Size n);
Checksum map(thunkery::Mutator& mutator, Size n);
Checksum table(thunkery::Mutator& mutator, Size n);
Checksum queue(thunkery::Mutator& mutator, Size n);
Checksum deep(thunkery::Mutator& mutator, Size n);

// The latency workloads, which bench/peers/latency.ml defines. Each adds its stalls to `stalls`.
Checksum window(thunkery::Mutator& mutator, Size depth, Stalls& stalls);
Checksum cache(thunkery::Mutator& mutator, Size n, Stalls& stalls);
/// Only reads the clock, and so shows the stalls that the machine causes.
Checksum idle(thunkery::Mutator& mutator, Size milliseconds, Stalls& stalls);

// The held-out workloads, which bench/peers/held_out.ml defines. The collector is never tuned on
// them.
Checksum derive(thunkery::Mutator& mutator, Size n);
Checksum graph(thunkery::Mutator& mutator, Size n);
Checksum series(thunkery::Mutator& mutator, Size n);
Checksum align(thunkery::Mutator& mutator, Size n);

Checksum gcbench(thunkery::Mutator& mutator, Size n);
/// With the defaults of synthetic.hpp.
Checksum synthetic(thunkery::Mutator& mutator, Size n);

using Serve = Checksum (*)(thunkery::Mutator&, Size, Stalls&);

struct Workload {
  std::string_view name;
  Checksum (*run)(thunkery::Mutator&, Size);
  Size default_size;
  /// Beyond this its arithmetic, or the native stack, would overflow.
  Size max_size;
  /// N is the size.
  std::string_view summary;
  bool needs_conservative_roots = false;
  /// A latency workload has this second entry point, which also reports its stalls.
  Serve serve = nullptr;
};

template <Serve Run>
Checksum ignoring_stalls(thunkery::Mutator& mutator, Size n) {
  Stalls stalls;
  return Run(mutator, n, stalls);
}

template <Serve Run>
constexpr Workload latency(std::string_view name, Size default_size, Size max_size,
                           std::string_view summary) {
  return {name, ignoring_stalls<Run>, default_size, max_size, summary, false, Run};
}

template <Checksum (*Run)(thk_mutator*, Size)>
Checksum in_c(thunkery::Mutator& mutator, Size n) {
  return Run(&mutator.registers(), n);
}

inline constexpr Size any_size = 2'000'000'000;

inline constexpr auto all = std::to_array<Workload>({
    {"lists", lists, 1'000'000, any_size, "N short lists, none of which survives"},
    {"sieve", sieve, 6000, 50'000'000, "the Nth prime, from a lazy stream"},
    {"trees", trees, 20, 28, "short-lived trees beside a long-lived one of depth N"},
    {"map", map, 2'000'000, any_size, "a persistent search tree of N random keys"},
    {"table", table, 10'000'000, any_size, "N stores of lists into a million slots"},
    {"queue", queue, 10'000'000, any_size, "N items through a queue of half a million"},
    {"deep", deep, 2'000'000, any_size, "allocation under a stack of N frames"},
    latency<window>("window", 18, 27, "the latest 2^N messages of 1 KiB, in a persistent trie"),
    latency<cache>("cache", 250'000, 250'000'000, "N small trees, replaced at random"),
    latency<idle>("idle", 1000, any_size, "N milliseconds of only reading the clock"),
    {"derive", derive, 60'000, any_size, "the fourth derivatives of N polynomials"},
    {"graph", graph, 600'000, any_size, "N vertices join a mutable graph, and most leave"},
    {"series", series, 2'000'000, any_size, "N floats filed in arrays, under strings"},
    {"align", align, 1200, 20'000, "edit distance, in N by N tables of thunks"},
    {"gcbench", gcbench, 16, 26, "the classic GCBench, with trees up to depth N"},
    {"synthetic", synthetic, 100'000'000, any_size, "N objects that live and die as the flags say"},
    {"c-trees", in_c<precise_trees>, 20, 28, "trees, through the C API"},
    {"c-map", in_c<precise_map>, 2'000'000, any_size, "map, through the C API"},
    {"conservative-trees", in_c<conservative_trees>, 20, 28, "c-trees with no roots", true},
    {"conservative-map", in_c<conservative_map>, 2'000'000, any_size, "c-map with no roots", true},
});

}  // namespace workloads
