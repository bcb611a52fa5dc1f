#include "verify/stack_records.hpp"

#include <absl/strings/str_format.h>

#include "gc/memory/chunk_map.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "verify/closure_index.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

class RecordWalk {
 public:
  explicit RecordWalk(const gc::HeapCore& heap) : heap_{heap} {}

  /// The first record that is damaged, or null.
  const void* run() {
    heap_.world.for_each(
        [&](gc::MutatorCore& mutator) { registers_.insert(&mutator.mutator().registers()); });
    heap_.world.for_each([&](gc::MutatorCore& mutator) { check(mutator.machine().first_stack()); });
    check_list(heap_.stacks.young.front(), &gc::StackCore::next);
    check_list(heap_.stacks.old.front(), &gc::StackCore::next);
    check_list(heap_.stacks.dirty.front(), &gc::StackCore::next_dirty);
    return damaged_;
  }

 private:
  [[nodiscard]] bool may_be_a_record(const void* record, std::size_t bytes) const {
    const gc::Block* block = gc::find_block(address_of(record));
    return block != nullptr && block->chunk->heap == &heap_ && block->use == gc::BlockUse::stack &&
           address_of(record) % alignof(Address) == 0 && address_of(record) + bytes <= block->end();
  }

  bool expect(bool holds, const void* record) {
    if (!holds && damaged_ == nullptr) damaged_ = record;
    return damaged_ == nullptr;
  }

  void check_list(const gc::StackCore* stack, gc::StackCore* gc::StackCore::*link) {
    for (std::size_t left = heap_.pool.used_bytes() / sizeof *stack;
         stack != nullptr && check(*stack); stack = stack->*link) {
      if (!expect(--left != 0 &&
                      (stack->*link == nullptr || may_be_a_record(stack->*link, sizeof *stack)),
                  stack))
        return;
    }
  }

  bool check(const gc::StackCore& stack) {
    const gc::StackSegment* segment = stack.top_segment();
    if (!expect(stack.guard == gc::stack_guard && stack.size() <= gc::SizeClass::whole_block &&
                    may_be_a_record(segment, sizeof *segment) &&
                    (stack.registers() == nullptr || registers_.contains(stack.registers())),
                &stack)) {
      return false;
    }
    while (segment != nullptr && expect(is_sound(stack, *segment), segment))
      segment = segment->below;
    return segment == nullptr;
  }

  [[nodiscard]] bool is_sound(const gc::StackCore& stack, const gc::StackSegment& segment) const {
    const Address sp = stack.sp_of(segment);
    const gc::StackSegment* below = segment.below;
    return segment.guard == gc::stack_guard && segment.owner == &stack &&
           segment.size <= gc::SizeClass::whole_block && sp % word_size == 0 &&
           segment.limit() <= sp && sp < segment.end &&
           segment.end <= gc::block_of(address_of(&segment)).end() &&
           (below == nullptr ||
            (may_be_a_record(below, sizeof *below) &&
             (below->depth < segment.depth || below->guard != gc::stack_guard)));
  }

  const gc::HeapCore& heap_;
  SideSet<const detail::Registers*> registers_;
  const void* damaged_ = nullptr;
};

/// The closure that ends where a block begins, if any.
const Closure* closure_before(const gc::HeapCore& heap, Address start) {
  const gc::Block* last = start % gc::block_size == 0 ? gc::find_block(start - 1) : nullptr;
  if (last == nullptr || last->chunk->heap != &heap ||
      !gc::first_block_of(start - 1).holds_closures())
    return nullptr;
  Findings unreported;
  return ClosureIndex{heap, unreported}.closure_around(gc::first_block_of(start - 1), start - 1);
}

}  // namespace

void check_stack_records(const gc::HeapCore& heap, Findings& findings) {
  const Address record = address_of(RecordWalk{heap}.run());
  if (record == 0) return;
  const Value& guard = *pointer_to<Value>(record);
  if (const Closure* culprit =
          guard.bits() != gc::stack_guard ? closure_before(heap, record) : nullptr) {
    return findings.bad_slot(Invariant::write_past_end, {.closure = culprit, .root = {}}, guard,
                             "is past the closure's end, in the record of a stack");
  }
  findings.bad_accounting(absl::StrFormat("the record of a stack at %#x", record),
                          "it has been written over");
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
