// Allocation under a very deep stack. The recursion runs on return frames and the trampoline.
#include "workloads/common.hpp"

namespace workloads {
namespace {

/// The rest of `add k (x :: xs)`, once `add k xs` has returned.
struct AfterAdd : thunkery::Frame {
  Int x;
  Int k;
  static thunkery::Code entry;
};

THUNKERY_ENTRY(AfterAdd, mutator, rest) {
  const auto [x, k] = pop<AfterAdd>(mutator);
  return return_value(mutator, make<Cons>(mutator, x + k, rest.as<Cons>()));
}

// Each recursive call pushes its frame and jumps back to the top, as compiled code does.
thunkery::Step add(Mutator& mutator, Int k, List list) {
  while (list) {
    const Int x = list->head;
    list = list->tail;
    push<AfterAdd>(keeping(mutator, list), x, k);
  }
  return return_value(mutator, list);
}

}  // namespace

Checksum deep(Mutator& mutator, Size n) {
  List list = range(mutator, 1, n);
  for (Int i = 1; i <= 20; ++i) {
    list = run(mutator, [&] { return add(mutator, i, list); }).as<Cons>();
  }
  return mix(0, sum(list));
}

}  // namespace workloads
