#include "tests/model/checks.hpp"

#include <absl/strings/match.h>

#include <iostream>

#include "gc/heap_core.hpp"
#include "tests/model/from_c.hpp"

namespace thunkery::test {
namespace {

void check_the_wording(const std::string& invariant, const std::string& text,
                       const std::string& json) {
  require(absl::StrContains(text, invariant) && absl::StrContains(json, invariant),
          "a report does not name its invariant");
}

void print_unless_a_warning(const thk_violation* violation, void* /*data*/) {
  if (!violation->is_warning) std::cerr << violation->text;
  check_the_wording(violation->invariant, violation->text, violation->json);
}

}  // namespace

void pass_over_warnings(Heap& heap) {
  set_violation_handler(heap, [](std::span<const Violation> found) {
    for (const Violation& violation : found) {
      const std::string text = to_string(violation);
      if (!is_warning(violation.invariant)) std::cerr << text;
      check_the_wording(std::string{name(violation.invariant)}, text, to_json(violation));
      require(absl::StrContains(text, std::string{likely_cause(violation.invariant).substr(0, 20)}),
              "a report gives no cause");
    }
  });
}

void pass_over_warnings(thk_heap* heap) {
  unless_failed(thk_set_violation_handler(heap, print_unless_a_warning, nullptr));
}

void require_sound(thk_heap* heap) {
  require(thk_verify(heap, print_unless_a_warning, nullptr), "the heap is not sound");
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
  // Under `protect`, the slots of freed stable pointers are held back, and keep their blocks.
  const gc::HandleTable& handles = mutator.heap().core().handles;
  const bool holds_back = mutator.heap().options().protect && handles.scoped_count() == 0;
  const std::size_t held_back = holds_back ? handles.cells().blocks().bytes() : 0;
  if (left.live_bytes > detail::block_size + detail::room_of<Stack> + held_back ||
      left.external_bytes != 0) {
    throw std::runtime_error{"with no roots, the heap keeps " + std::to_string(left.live_bytes) +
                             " bytes, and " + std::to_string(left.external_bytes) + " outside"};
  }
}

}  // namespace thunkery::test
