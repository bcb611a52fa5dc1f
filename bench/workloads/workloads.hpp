// The reference workloads on Thunkery. Each allocates the same closures, in the same order, as
// its definition in bench/peers/workloads.ml, and returns the same checksum.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "thunkery/thunkery.hpp"
#include "workloads/c/workloads.h"

namespace workloads {

using Checksum = std::int64_t;
using Size = std::int32_t;

Checksum lists(thunkery::Mutator& mutator, Size n);
Checksum sieve(thunkery::Mutator& mutator, Size n);
Checksum trees(thunkery::Mutator& mutator, Size n);
Checksum map(thunkery::Mutator& mutator, Size n);
Checksum table(thunkery::Mutator& mutator, Size n);
Checksum queue(thunkery::Mutator& mutator, Size n);
Checksum deep(thunkery::Mutator& mutator, Size n);

struct Workload {
  std::string_view name;
  Checksum (*run)(thunkery::Mutator&, Size);
  /// Beyond this its arithmetic would overflow.
  Size max_size;
  bool needs_conservative_roots = false;
};

template <Checksum (*Run)(thk_mutator*, Size)>
Checksum in_c(thunkery::Mutator& mutator, Size n) {
  return Run(&mutator.registers(), n);
}

inline constexpr std::array<Workload, 11> all{{
    {"lists", lists, 2'000'000'000},
    {"sieve", sieve, 50'000'000},
    {"trees", trees, 28},
    {"map", map, 2'000'000'000},
    {"table", table, 2'000'000'000},
    {"queue", queue, 2'000'000'000},
    {"deep", deep, 2'000'000'000},
    {"c-trees", in_c<precise_trees>, 28},
    {"c-map", in_c<precise_map>, 2'000'000'000},
    {"conservative-trees", in_c<conservative_trees>, 28, true},
    {"conservative-map", in_c<conservative_map>, 2'000'000'000, true},
}};

}  // namespace workloads
