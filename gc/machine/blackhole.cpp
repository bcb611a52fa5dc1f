// Forcing a thunk that some stack is already evaluating.
#include <algorithm>
#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"
#include "thunkery/exception.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

Step Machine::enter_blackhole(Value thunk) {
  StackCore& owner = StackCore::owner_of(detail::thunk_state(thunk.bits()));
  if (&owner == current_) return raise(failure(Failure::Cause::loop), Timing::synchronous);

  if (should_check_that_owner_lives(owner)) {
    const detail::KeepAlive keep{registers_, {&thunk, 1}};
    heap_.collect(Extent::major);
  }
  if (owner.status() == StackCore::Status::frozen) return thaw(thunk);

  // Kept alive from here on, so that no collection freezes it under the handler.
  const Root owner_closure{mutator_, owner.closure};
  push<ReenterFrame>(mutator_, thunk);
  const auto handler = wait_handler_;
  if (handler != nullptr) return (*handler)(mutator_, closure_of(owner));
  return {[](Mutator& mutator, Value deadlock) {
            return mutator.core().machine().raise(deadlock, Timing::between_steps);
          },
          failure(Failure::Cause::deadlock)};
}

// Only a collection can tell that a stack will never be resumed, and waiting allocates nothing.
bool Machine::should_check_that_owner_lives(const StackCore& owner) {
  if (owner.status() == StackCore::Status::frozen || owner.native_runs != 0) return false;
  // A wait costs about as much as tracing this many bytes.
  constexpr std::size_t bytes_per_wait = 64;
  const std::size_t enough = std::max(heap_.sizing.live_bytes(), block_size) / bytes_per_wait;
  if (wait_handler_ != nullptr && ++waits_ < enough) return false;
  waits_ = 0;
  return true;
}

Step Machine::thaw(Value thunk) {
  StackCore& frozen = StackCore::owner_of(detail::thunk_state(thunk.bits()));
  FramePosition last = frozen.top();
  while (!is_any_of<UpdateFrame>(last.frame()) ||
         read_frame<UpdateFrame>(last.frame()).thunk != thunk) {
    last.advance();
  }
  {
    const detail::KeepAlive keep{registers_, {&thunk, 1}};
    mutator_.core().grow_stack_or_collect(frozen.bytes_to_copy(last));
  }
  current_->take_frames(frozen, last);
  // What is left now waits for the thunk, which is still in the frame's one field.
  Closure::create(last.address, info_of<ReenterFrame>());
  frozen.unwind_to(last);
  return return_value(mutator_, Value{});
}

void Machine::set_wait_handler(WaitHandler handler) {
  wait_handler_ = handler ? std::make_shared<WaitHandler>(std::move(handler)) : nullptr;
}

Ref<Stack> Machine::closure_of(StackCore& stack) {
  if (stack.closure.is_immediate()) stack.closure = make<Stack>(mutator_, &stack, 0U, 0U, 0U);
  return stack.closure.as<Stack>();
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
