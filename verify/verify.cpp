// The exact check. Its second pass tests every slot of every closure, frame, root and static
// against the closure starts that the first pass found.
//
// Dead closures are checked too. Until a collection frees one, all that it points to stays put.
#include "verify/verify.hpp"

#include <absl/strings/str_format.h>

#include "closures/registry.hpp"
#include "gc/memory/chunk_map.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "verify/accounting.hpp"
#include "verify/closure_index.hpp"
#include "verify/findings.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace verifier {
namespace {

using gc::Block;
using gc::BlockState;
using gc::BlockUse;

/// How a minor collection comes to see a slot.
enum class Seen : std::uint8_t { always, if_remembered, never };

bool needs_tag(const Owner& owner, const Value& slot) {
  if (owner.closure == nullptr) return false;
  const auto field = static_cast<std::size_t>(&slot - owner.closure->fields());
  return field < 32 && (owner.closure->info()->details().tagged_mask >> field & 1U) != 0;
}

class SlotChecker final : private RootVisitor {
 public:
  SlotChecker(const gc::HeapCore& heap, Findings& findings)
      : heap_{heap}, findings_{findings}, index_{heap, findings} {}

  void run() {
    heap_.generations.for_each_block([&](const Block& block) {
      const Seen seen = block.state() == BlockState::old ? Seen::if_remembered : Seen::always;
      index_.for_each_closure(block, [&](const Closure& closure) { check_fields(closure, seen); });
    });
    check_handles();
    if (heap_.mutator != nullptr) {
      check_stack(heap_.mutator->stack());
      root_ = {.root = "the values kept by the current call"};
      heap_.mutator->visit_kept(*this);
    }
    for (const ExternalRoots* roots : heap_.external_roots) {
      root_ = {.root = roots->name()};
      roots->visit(*this);
    }
    check_statics();
  }

 private:
  void operator()(std::span<Value> roots) override { check_roots(roots, Seen::always); }

  void check_roots(std::span<Value> roots, Seen seen) {
    for (const Value& root : roots) {
      check_slot(root_, root, seen);
      ++root_.root_index;
    }
  }

  void check_handles() {
    root_ = {.root = "handles"};
    for (const Block& block : heap_.handles.blocks()) {
      check_roots(gc::HandleTable::slots_of(block), Seen::if_remembered);
    }
  }

  void check_stack(const gc::Stack& stack) {
    for (const auto* segment = &stack.top(); segment != nullptr; segment = segment->below) {
      const Closure* previous = nullptr;
      for (Address at = stack.sp_of(*segment); at < segment->end();) {
        const Closure& frame = *pointer_to<const Closure>(at);
        if (!check_header(frame, true, previous, findings_)) break;
        at += frame.size_in_words() * word_size;
        if (at > segment->end()) {
          findings_.bad_header(Invariant::closure_overrun, frame, previous,
                               "starts a frame that runs past the end of its segment");
          break;
        }
        check_fields(frame, stack.is_dirty(*segment) ? Seen::always : Seen::never);
        previous = &frame;
      }
    }
  }

  void check_statics() {
    for (const Address address : registered_statics().members()) {
      const Closure& closure = *pointer_to<const Closure>(address);
      if (!check_header(closure, false, nullptr, findings_)) continue;
      const Owner owner{.closure = &closure, .root = {}};
      closure.for_each_slot([&](const Value& slot) {
        if (slot.is_immediate()) return;
        if (gc::find_block(slot.address()) == nullptr) return check_static_target(owner, slot);
        findings_.bad_slot(Invariant::static_points_into_heap, owner, slot,
                           "is in a heap, where no collection will see this pointer to it");
      });
    }
  }

  void check_fields(const Closure& closure, Seen seen) {
    const Owner owner{.closure = &closure, .root = {}};
    closure.for_each_slot([&](const Value& slot) { check_slot(owner, slot, seen); });
  }

  [[gnu::always_inline]] void check_slot(const Owner& owner, const Value& slot, Seen seen) {
    if (slot.is_immediate()) return;
    const Block* block = gc::find_block(slot.address());
    if (block == nullptr) return check_static_target(owner, slot);
    if (block->chunk->heap != &heap_ || !block->holds_closures() ||
        !index_.is_start(*block, slot.address())) [[unlikely]] {
      return report_bad_target(owner, slot, *block);
    }
    check_tag(owner, slot);
    if (seen != Seen::always && detail::is_young(slot) &&
        (seen == Seen::never || !gc::RememberedSet::contains(slot))) [[unlikely]] {
      findings_.bad_slot(Invariant::missed_barrier, owner, slot,
                         absl::StrFormat("is the young %s, and a minor collection would miss it",
                                         describe(*slot.closure())));
    }
  }

  void check_static_target(const Owner& owner, const Value& slot) {
    if (slot.address() == 0) {
      findings_.bad_slot(Invariant::null_pointer, owner, slot,
                         "is neither a pointer nor an immediate");
    } else if (!registered_statics().contains(slot.address())) {
      findings_.bad_slot(Invariant::wild_pointer, owner, slot,
                         "is in no heap and is not a registered static");
    } else if (looks_like_info_ptr(slot.closure()->info().header())) {
      check_tag(owner, slot);
    }
  }

  void check_tag(const Owner& owner, const Value& slot) {
    const Tag expected = slot.closure()->info()->tag;
    if (slot.tag() == expected || (slot.tag() == Tag::unknown && !needs_tag(owner, slot)))
        [[likely]] {
      return;
    }
    findings_.bad_slot(
        Invariant::wrong_tag, owner, slot,
        absl::StrFormat("has tag %d, but the %s has tag %d", static_cast<int>(slot.tag()),
                        describe(*slot.closure()), static_cast<int>(expected)));
  }

  [[gnu::cold]] void report_bad_target(const Owner& owner, const Value& slot, const Block& target) {
    if (findings_.full() || index_.is_unreadable(slot.address())) return;
    if (target.chunk->heap != &heap_) {
      return findings_.bad_slot(Invariant::foreign_pointer, owner, slot, "is in another heap");
    }
    const Block* first = &target;
    while (first->use == BlockUse::large_tail) first = &gc::block_of(first->start - gc::block_size);
    const Closure* around =
        first->holds_closures() ? index_.closure_around(*first, slot.address()) : nullptr;
    if (around == nullptr) {
      return findings_.bad_slot(Invariant::stale_pointer, owner, slot,
                                "is in the heap, but no closure is there now");
    }
    findings_.bad_slot(Invariant::interior_pointer, owner, slot,
                       absl::StrFormat("is %d bytes into the %s",
                                       slot.address() - address_of(around), describe(*around)));
  }

  const gc::HeapCore& heap_;
  Findings& findings_;
  ClosureIndex index_;
  Owner root_;
};

}  // namespace

std::vector<Violation> verify_core(gc::HeapCore& heap) {
  heap.publish();
  Findings findings;
  check_accounting(heap, findings);
  // The other checks rely on the descriptors.
  if (findings.empty()) SlotChecker{heap, findings}.run();
  return findings.take();
}

}  // namespace verifier

std::vector<Violation> verify(Heap& heap) { return verifier::verify_core(heap.core()); }

}  // namespace thunkery::inline THUNKERY_VARIANT
