// The allocation fast path: nothing survives.
#include "workloads/common.hpp"

namespace workloads {
namespace {

List reverse_adding(Mutator& mutator, Int k, List list) {
  List reversed;
  while (list) {
    const Int head = list->head;
    list = list->tail;
    reversed = make<Cons>(keeping(mutator, list), head + k, reversed);
  }
  return reversed;
}

}  // namespace

Checksum lists(Mutator& mutator, Size n) {
  Checksum total = 0;
  for (Int i = 1; i <= n; ++i) {
    total = mix(total, sum(reverse_adding(mutator, i, range(mutator, 1, 200))));
  }
  return total;
}

}  // namespace workloads
