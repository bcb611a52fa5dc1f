// The exact check. Its second pass tests every slot of every closure, frame, root and static
// against the closure starts that the first pass found.
//
// Dead closures are checked too. Until a collection frees one, all that it points to stays put.
#include "verify/verify.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "verify/accounting.hpp"
#include "verify/closure_index.hpp"
#include "verify/findings.hpp"
#include "verify/slot_checker.hpp"
#include "verify/special_kinds.hpp"
#include "verify/stacks.hpp"
#include "verify/statics.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace verifier {
namespace {

class RootChecker final : private RootVisitor {
 public:
  explicit RootChecker(SlotChecker& slots) : slots_{slots} {}

  void run(const gc::HeapCore& heap) {
    RootVisitor& visitor = *this;
    root_ = {.root = "handles"};
    for (const gc::Block& block : heap.handles.blocks()) {
      check(gc::HandleTable::slots_of(block), Seen::if_remembered);
    }
    root_ = {.root = "the values kept by the current call"};
    heap.world.for_each([&](const gc::MutatorCore& mutator) { mutator.visit_kept(visitor); });
    root_ = {.root = "the values of C++ exceptions"};
    heap.raised.for_each(visitor);
    for (const ExternalRoots* roots : heap.external_roots) {
      root_ = {.root = roots->name()};
      roots->visit(visitor);
    }
  }

 private:
  void operator()(std::span<Value> roots) override { check(roots, Seen::always); }

  void check(std::span<Value> roots, Seen seen) {
    for (const Value& root : roots) {
      slots_.check(root_, root, seen);
      ++root_.root_index;
    }
  }

  SlotChecker& slots_;
  Owner root_;
};

void check_contents(const gc::HeapCore& heap, Findings& findings) {
  const ClosureIndex index{heap, findings};
  SlotChecker slots{heap, index, findings};
  SpecialKindChecker special{heap, slots, findings};
  heap.generations.for_each_block([&](const gc::Block& block) {
    const Seen seen = block.state() == gc::BlockState::old ? Seen::if_remembered : Seen::always;
    index.for_each_closure(block, [&](const Closure& closure) {
      closure.info()->kind <= Kind::array ? slots.check_fields(closure, seen)
                                          : special.check_slots(closure, seen);
    });
  });
  StackChecker stacks{heap, slots, findings};
  stacks.check_frames();
  RootChecker{slots}.run(heap);
  special.check_records();
  check_statics(slots, findings);
  if (findings.empty()) special.check_relations(stacks);
}

}  // namespace

std::vector<Violation> verify_core(gc::HeapCore& heap) {
  heap.publish();
  Findings findings;
  check_accounting(heap, findings);
  // The other checks rely on the descriptors.
  if (findings.empty()) check_contents(heap, findings);
  return findings.take();
}

}  // namespace verifier

std::vector<Violation> verify(Heap& heap) {
  gc::Attachment* self = heap.core().world.of_this_thread();
  const gc::Pause pause{heap.core(), self != nullptr && self->registers.is_inside ? self : nullptr};
  return verifier::verify_core(heap.core());
}

}  // namespace thunkery::inline THUNKERY_VARIANT
