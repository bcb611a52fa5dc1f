// The write barrier, and random deaths in the old generation.
#include "workloads/common.hpp"

namespace workloads {

Checksum table(Mutator& mutator, Size n) {
  constexpr Int slot_count = 1'000'000;
  auto slots = make_array(mutator, slot_count);
  Int seed = 1;
  for (Int i = 1; i <= n; ++i) {
    seed = next_random(seed);
    const List list = range(mutator, i, i + 3, slots);
    store(mutator, slots, static_cast<std::size_t>(seed % slot_count), list);
  }
  Checksum total = 0;
  for (const Value list : slots->elements()) total = mix(total, sum(list.as<Cons>()));
  return total;
}

}  // namespace workloads
