#include "tests/model/checks.hpp"

#include <iostream>

namespace thunkery::test {

void pass_over_warnings(Heap& heap) {
  set_violation_handler(heap, [](std::span<const Violation> found) {
    for (const Violation& violation : found) {
      if (!is_warning(violation.invariant)) std::cerr << to_string(violation);
    }
  });
}

void require_sound(Heap& heap) {
  for (const Violation& violation : verify(heap)) {
    if (!is_warning(violation.invariant)) throw std::runtime_error{to_string(violation)};
  }
}

void require_empty(Mutator& mutator) {
  // Finalizers that are due keep other keys for one pass, those keep resources for a second, and
  // the records of those keep a block for a third.
  for (int pass = 0; pass < 4; ++pass) {
    collect(mutator);
    poll(mutator);
  }
  require_sound(mutator.heap());
  if (mutator.heap().options().conservative) return;
  const Statistics left = mutator.heap().statistics();
  // The mutator's stack has its first block, and a closure if it has ever been preempted.
  if (left.live_bytes > detail::block_size + detail::room_of<Stack> || left.external_bytes != 0) {
    throw std::runtime_error{"with no roots, the heap keeps " + std::to_string(left.live_bytes) +
                             " bytes, and " + std::to_string(left.external_bytes) + " outside"};
  }
}

}  // namespace thunkery::test
