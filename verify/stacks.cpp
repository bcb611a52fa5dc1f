#include "verify/stacks.hpp"

#include <absl/strings/str_format.h>

#include "gc/stacks/frames.hpp"
#include "thunkery/continuation.hpp"
#include "thunkery/thunk.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

void StackChecker::check_frames() {
  SideSet<const gc::StackCore*> seen;
  heap_.stacks.dirty.for_each([&](const gc::StackCore& stack) { seen.insert(&stack); });
  SideSet<const gc::StackCore*> in_use;
  heap_.world.for_each([&](gc::MutatorCore& mutator) {
    mutator.machine().for_each_in_use(
        [&](const gc::StackCore& stack, Code* /*code*/) { in_use.insert(&stack); });
  });
  seen.insert(in_use.begin(), in_use.end());
  for_each_stack(heap_, [&](const gc::StackCore& stack) {
    stacks_.insert(&stack);
    const auto status = stack.status();
    if (in_use.contains(&stack) !=
        (status == gc::StackCore::Status::running || status == gc::StackCore::Status::waiting)) {
      findings_.bad_accounting(absl::StrFormat("the stack at %p", &stack),
                               "its status disagrees with the threads that are using it");
    }
    slots_.check({.root = "the closure of a stack"}, stack.closure,
                 in_use.contains(&stack) || stack.is_young ? Seen::always : Seen::never);
    check_frames(stack, stack.is_young || seen.contains(&stack));
  });
}

void StackChecker::check_frames(const gc::StackCore& stack, bool is_seen) {
  for_each_sound_frame(
      stack, findings_, [&](const Closure& frame, const gc::StackSegment& segment) {
        slots_.check_fields(frame, is_seen && stack.is_dirty(segment) ? Seen::always : Seen::never);
        if (gc::is_any_of<detail::UpdateFrame, detail::RestartFrame>(frame))
          updates_.push_back({&frame, &stack});
      });
}

void StackChecker::check_blackholes(std::span<const Closure* const> blackholes) {
  SideSet<const Closure*> updated;
  updated.reserve(updates_.size());
  for (const auto [frame, stack] : updates_) {
    const Value& thunk = frame->fields()[0];
    const bool is_owned = thunk.is_pointer() && is_thunk(thunk.closure()->info()->kind) &&
                          gc::StackCore::address_in(thunk.closure()->fields()[0]) == stack;
    if (is_owned && updated.insert(thunk.closure()).second) continue;
    findings_.bad_slot(Invariant::blackhole_owner, {.closure = frame, .root = {}}, thunk,
                       is_owned ? "has another update frame" : "is not a blackhole of this stack");
  }
  for (const Closure* thunk : blackholes) {
    if (updated.contains(thunk)) continue;
    findings_.bad_slot(Invariant::blackhole_owner, {.closure = thunk, .root = {}},
                       thunk->fields()[0],
                       "makes it a blackhole, but no stack there has a frame to update it");
  }
}

void StackChecker::check_closure(const Closure& stack) {
  const gc::StackCore* core = detail::payload_of<Stack>(address_of(&stack)).core;
  if (core == nullptr || (stacks_.contains(core) && core->closure == stack.value())) return;
  findings_.bad_closure(Invariant::side_record, stack,
                        absl::StrFormat("its frames at %p do not belong to it", core));
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
