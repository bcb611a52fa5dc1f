// Everything survives for a while, then dies.
#include "workloads/common.hpp"

namespace workloads {
namespace {

struct Items : Constructor<0, 1> {
  List head;
  Ref<Items> tail;
};

Ref<Items> reverse(Mutator& mutator, Ref<Items> items) {
  Ref<Items> reversed;
  while (items) {
    const List head = items->head;
    items = items->tail;
    reversed = make<Items>(keeping(mutator, items), head, reversed);
  }
  return reversed;
}

}  // namespace

Checksum queue(Mutator& mutator, Size n) {
  constexpr Int queue_length = 500'000;
  Ref<Items> front;
  Ref<Items> back;
  Checksum total = 0;
  for (Int i = 1; i <= n; ++i) {
    const List item = range(mutator, i, i + 3, front, back);
    back = make<Items>(keeping(mutator, front), item, back);
    if (i <= queue_length) continue;
    if (!front) front = reverse(mutator, std::exchange(back, {}));
    total = mix(total, sum(front->head));
    front = front->tail;
  }
  return total;
}

}  // namespace workloads
