#include "gc/collect/stack_tracing.hpp"

#include "gc/stacks/frames.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

StackTracing::StackTracing(StackSpace& space, Extent extent, std::uint64_t collection)
    : space_{space}, major_{traces_old(extent)}, collection_{collection} {
  space.dirty.drain([&](StackCore& stack) {
    stack.is_listed_dirty = false;
    if (!major_) reach(stack);
  });
  // A minor collection does not see the old blackholes that they may own.
  if (!major_) space.young.for_each([&](StackCore& stack) { want(stack); });
}

void StackTracing::reach(StackCore& stack) {
  if (std::exchange(stack.reached_in, collection_) != collection_) reached_.push(stack);
}

void StackTracing::want(StackCore& stack) {
  if (stack.reached_in == collection_ || !(major_ || stack.is_young)) return;
  if (!std::exchange(stack.is_wanted, true)) wanted_.push(stack);
}

bool StackTracing::trace_reached(Tracing& tracing) {
  if (reached_.empty()) return false;
  while (StackCore* stack = reached_.pop()) {
    tracing.add_frames(*stack, major_ ? StackCore::Scope::all : StackCore::Scope::changed);
    if (!stack->is_young) scanned_.push(*stack);
  }
  return true;
}

bool StackTracing::trace_wanted(Tracing& tracing) {
  StackCore* stack = wanted_.pop();
  if (stack == nullptr) return false;
  stack->is_wanted = false;
  if (stack->reached_in == collection_) return true;

  FramePosition untraced = stack->last_needed ? stack->last_needed : stack->top();
  if (stack->last_needed) untraced.advance();
  for (FramePosition at = untraced; at; at.advance()) {
    if (!is_any_of<UpdateFrame>(at.frame())) continue;
    if (!survivor_of(read_frame<UpdateFrame>(at.frame()).thunk)) continue;
    for (; stack->last_needed != at; untraced.advance()) {
      stack->last_needed = untraced;
      stack->touch(*untraced.segment);
      tracing.add_frame(untraced.frame());
    }
    // Now, so that this one pass sees the lower thunks that these frames point to.
    tracing.finish();
  }
  return true;
}

void StackTracing::sweep() {
  scanned_.drain([&](StackCore& stack) { space_.note_dirty(stack); });
  auto young = std::exchange(space_.young, {});
  if (major_) space_.old.drain([&](StackCore& stack) { sweep(stack); });
  young.drain([&](StackCore& stack) { sweep(stack); });
  major_ ? space_.release_empty_blocks() : space_.trim();
}

void StackTracing::sweep(StackCore& stack) {
  const FramePosition last_needed = std::exchange(stack.last_needed, {});
  if (stack.reached_in != collection_) {
    if (!last_needed) return space_.destroy(stack);
    stack.closure = {};
    stack.freeze();
    stack.cut_below(last_needed);
  }
  space_.adopt(stack, detail::is_young(stack.closure));
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
