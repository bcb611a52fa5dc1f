// The arithmetic and the lists of integers that the workloads share.
#pragma once

#include <cstdint>

#include "arithmetic.hpp"
#include "workloads/workloads.hpp"

namespace workloads {

using bench::mix;
using bench::wrap;
using thunkery::Constructor;
using thunkery::Int;
using thunkery::keeping;
using thunkery::make;
using thunkery::Mutator;
using thunkery::Ref;
using thunkery::Root;
using thunkery::Value;

inline Int next_random(Int seed) { return static_cast<Int>(bench::next_random(seed)); }

struct Cons : Constructor<0, 1> {
  Int head;
  Ref<Cons> tail;
};
using List = Ref<Cons>;

/// The list from `low` to `high`. `kept` are the caller's live variables.
[[gnu::always_inline]] inline List range(Mutator& mutator, Int low, Int high, auto&... kept) {
  List list;
  for (; high >= low; --high) list = make<Cons>(keeping(mutator, kept...), high, list);
  return list;
}

inline std::int64_t sum(List list) {
  std::int64_t total = 0;
  for (; list; list = list->tail) total += list->head;
  return total;
}

}  // namespace workloads
