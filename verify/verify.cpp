// The exact check. Its second pass tests every slot of every closure, frame, root and static
// against the closure starts that the first pass found.
//
// Dead closures are checked too. Until a collection frees one, all that it points to stays put.
#include "verify/verify.hpp"

#include <algorithm>

#include "closures/shape.hpp"
#include "verify/accounting.hpp"
#include "verify/closure_index.hpp"
#include "verify/debugger.hpp"
#include "verify/ends.hpp"
#include "verify/findings.hpp"
#include "verify/hidden_pointers.hpp"
#include "verify/inspection.hpp"
#include "verify/paths.hpp"
#include "verify/roots.hpp"
#include "verify/slot_checker.hpp"
#include "verify/special_kinds.hpp"
#include "verify/stack_records.hpp"
#include "verify/stacks.hpp"
#include "verify/statics.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace verifier {
namespace {

/// The native memory that led to them cannot be brought up to date, so they must have stayed.
void check_ambiguous_roots(const gc::HeapCore& heap, const ClosureIndex& index,
                           Findings& findings) {
  for (const Value& root : heap.ambiguous_roots.closures()) {
    if (index.closure_at(root) != nullptr || index.is_unreadable(root.address())) continue;
    findings.bad_slot(Invariant::stale_pointer, {.root = ambiguous_roots_name}, root,
                      "was found by conservative scanning, and has not stayed in place");
  }
}

template <Warnings Wanted>
void check_closures(const gc::Block& block, const ClosureIndex& index, SlotChecker& slots,
                    SpecialKindChecker& special, HiddenPointers& hidden) {
  const Seen seen = block.state() == gc::BlockState::old ? Seen::if_remembered : Seen::always;
  const gc::BlockBitmap starts = index.starts_of(block);
  index.for_each_closure(
      block, [&](const Closure& closure) __attribute__((always_inline)) {
        if (closure.info()->kind > Kind::array) [[unlikely]] {
          special.check_slots(closure, seen);
          if constexpr (Wanted == Warnings::wanted) hidden.look_at(closure);
          return;
        }
        with_shape(
            closure, [&](auto shape) __attribute__((always_inline)) {
              shape.for_each_slot(
                  closure, [&](const Value& slot) __attribute__((always_inline)) {
                    if (slot.is_immediate()) return;
                    // Most pointers stay in their block, and then need no lookup and no barrier.
                    if ((slot.bits() ^ block.start) < gc::block_size &&
                        starts.test(gc::word_in_block(slot.address())) &&
                        slot.tag() == slot.closure()->info()->tag) [[likely]] {
                      return;
                    }
                    slots.check({.closure = &closure, .root = {}}, slot, seen);
                  });
              if constexpr (Wanted == Warnings::unwanted) {
                return;
              } else if constexpr (std::same_as<decltype(shape), AnyShape>) {
                hidden.look_at(closure);
              } else {
                for (std::size_t field = 0; field + 1 < shape.words; ++field) {
                  if ((shape.pointer_mask >> field & 1U) == 0) hidden.look_at(closure, field);
                }
              }
            });
      });
}

void check_contents(const gc::HeapCore& heap, const ClosureIndex& index, Warnings warnings,
                    Findings& findings) {
  SlotChecker slots{heap, index, findings};
  SpecialKindChecker special{heap, slots, findings};
  HiddenPointers hidden{index};
  heap.generations.for_each_block([&](const gc::Block& block) {
    warnings == Warnings::wanted
        ? check_closures<Warnings::wanted>(block, index, slots, special, hidden)
        : check_closures<Warnings::unwanted>(block, index, slots, special, hidden);
  });
  check_ends(heap, index, findings);
  check_ambiguous_roots(heap, index, findings);
  StackChecker stacks{heap, slots, findings};
  stacks.check_frames();
  for_each_root(heap, [&](const Owner& owner, const Value& root, Seen seen) {
    slots.check(owner, root, seen);
  });
  special.check_records();
  check_statics(slots, findings);
  if (!findings.empty()) return;
  special.check_relations(stacks);

  if (warnings == Warnings::unwanted) return;
  const auto show_frames = [&] {
    for_each_stack(heap, [&](const gc::StackCore& stack) {
      for (gc::FramePosition at = stack.top(); at; at.advance()) hidden.look_at(at.frame());
    });
  };
  show_frames();
  if (!hidden.begin_counting()) return;
  show_frames();
  heap.generations.for_each_block([&](const gc::Block& block) {
    index.for_each_closure(block, [&](const Closure& closure) { hidden.look_at(closure); });
  });
  hidden.report(findings);
}

}  // namespace

std::vector<Violation> verify_core(gc::HeapCore& heap, Warnings warnings) {
  heap.publish();
  Findings findings;
  check_stack_records(heap, findings);
  if (findings.empty()) check_accounting(heap, findings);
  // The other checks rely on the descriptors.
  if (!findings.empty()) return findings.take();
  const ClosureIndex index{heap, findings};
  check_contents(heap, index, warnings, findings);

  std::vector<Violation> violations = findings.take();
  // A search of the heap is too much to spend on a warning that may come at every collection.
  const auto needs_path = [](const Violation& violation) {
    return violation.closure != 0 && !is_warning(violation.invariant);
  };
  if (std::none_of(violations.begin(), violations.end(), needs_path)) return violations;
  PathFinder paths{heap, index};
  for (Violation& violation : violations) {
    if (needs_path(violation)) violation.path = paths.path_to(violation.closure);
  }
  return violations;
}

}  // namespace verifier

std::vector<Violation> verify(Heap& heap) {
  const verifier::Inspection inspection{heap.core()};
  std::vector<Violation> violations =
      verifier::verify_core(heap.core(), verifier::Warnings::wanted);
  verifier::Debugger::add_context(heap.core(), violations);
  return violations;
}

}  // namespace thunkery::inline THUNKERY_VARIANT
