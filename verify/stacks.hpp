// Checks every stack's frames, and the thunks that they are evaluating.
#pragma once

#include "closures/process/side_memory.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "verify/headers.hpp"
#include "verify/readable.hpp"
#include "verify/slot_checker.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// Dead ones too, until a collection frees them.
template <class Visit>
void for_each_stack(const gc::HeapCore& heap, Visit visit) {
  heap.world.for_each([&](gc::MutatorCore& mutator) { visit(mutator.machine().first_stack()); });
  heap.stacks.young.for_each(visit);
  heap.stacks.old.for_each(visit);
}

/// Calls `visit(const Closure& frame, const gc::StackSegment&)`. A bad frame is reported, and hides
/// the rest of its segment.
template <class Visit>
void for_each_sound_frame(const gc::StackCore& stack, Findings& findings, Visit visit) {
  for (const auto* segment = stack.top().segment; segment != nullptr; segment = segment->below) {
    const Closure* previous = nullptr;
    for (Address at = stack.sp_of(*segment); at < segment->end;) {
      const Closure& frame = *pointer_to<const Closure>(at);
      const bool repeats = previous != nullptr && frame.info() == previous->info();
      if (!repeats && !check_header(frame, true, previous, findings)) break;
      const std::size_t words = size_within(frame, (segment->end - at) / word_size);
      if (words == 0) {
        findings.bad_header(Invariant::closure_overrun, frame, previous,
                            "starts a frame that runs past the end of its segment");
        break;
      }
      visit(frame, *segment);
      previous = &frame;
      at += words * word_size;
    }
  }
}

class StackChecker {
 public:
  StackChecker(const gc::HeapCore& heap, SlotChecker& slots, Findings& findings)
      : heap_{heap}, slots_{slots}, findings_{findings} {}

  void check_frames();

  // These require that no slot is bad.

  /// Matches update frames with the heap's blackholes, one to one.
  void check_blackholes(std::span<const Closure* const> blackholes);
  void check_closure(const Closure& stack);

 private:
  void check_frames(const gc::StackCore& stack, bool is_seen);

  struct Update {
    const Closure* frame;
    const gc::StackCore* stack;
  };

  const gc::HeapCore& heap_;
  SlotChecker& slots_;
  Findings& findings_;
  SideSet<const gc::StackCore*> stacks_;
  SideVector<Update> updates_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
