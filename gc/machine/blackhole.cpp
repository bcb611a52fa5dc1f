// Forcing a thunk that some stack is already evaluating.
#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"
#include "gc/threads/spin.hpp"
#include "thunkery/exception.hpp"
#include "thunkery/foreign.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

using Status = StackCore::Status;

bool updates(const Closure& frame, Value thunk) {
  return is_any_of<UpdateFrame, detail::RestartFrame>(frame) && frame.fields()[0] == thunk;
}

/// Null if the thunk has moved on. The stack lasts at least until the next safe point.
StackCore* owner_of(Value thunk) {
  if (thunk.is_evaluated()) return nullptr;
  const Value state = detail::load_state(thunk);
  return detail::is_blackhole(state) ? &StackCore::owner_of(state) : nullptr;
}

Step try_again(Value thunk) { return {detail::evaluate_slowly, thunk}; }

}  // namespace

Step Machine::enter_blackhole(Value thunk) {
  const detail::KeepAlive keep{registers_, {&thunk, 1}};
  if (detail::load_state(thunk) == current_->blackhole()) {
    if (was_started_before_the_handler(thunk)) return raise_deadlock(thunk);
    return raise(failure(Failure::Cause::loop), Timing::synchronous);
  }

  const auto handler = wait_handler_.get();
  if (should_check_that_owner_lives(thunk)) core_.collect(Extent::major);
  const StackCore* owner = owner_of(thunk);
  if (owner == nullptr) return try_again(thunk);
  if (owner->status() == Status::frozen) return thaw(thunk);
  if (handler == nullptr) return wait_for_another_thread(thunk);

  push<ReenterFrame>(mutator_, thunk);
  return (*handler)(mutator_, suspended_owner_of(thunk));
}

Step Machine::raise_deadlock(Value thunk) {
  push<ReenterFrame>(mutator_, thunk);
  return raise(failure(Failure::Cause::deadlock), Timing::between_steps);
}

// Such a thunk does not depend on itself: the handler has only caught it at a bad moment.
bool Machine::was_started_before_the_handler(Value thunk) const {
  if (!interrupted_at) return false;
  FramePosition at = current_->top();
  while (at != interrupted_at && !updates(at.frame(), thunk)) at.advance();
  return at == interrupted_at;
}

// Only a collection can tell that a stack will never be resumed, and waiting allocates nothing.
bool Machine::should_check_that_owner_lives(Value thunk) {
  const std::scoped_lock lock{heap_.mutex};
  const StackCore* owner = owner_of(thunk);
  if (owner == nullptr || owner->status() != Status::suspended) return false;
  // A wait costs about as much as tracing this many bytes.
  constexpr std::size_t bytes_per_wait = 64;
  const std::size_t enough = std::max(heap_.sizing.live_bytes(), block_size) / bytes_per_wait;
  const bool will_wait = wait_handler_ || is_elsewhere(*owner);
  if (will_wait && ++waits_ < enough) return false;
  waits_ = 0;
  return true;
}

bool Machine::is_elsewhere(const StackCore& stack) const {
  return stack.last_runner() != core_.id() && heap_.world.find(stack.last_runner()) != nullptr;
}

Ref<Stack> Machine::suspended_owner_of(Value& thunk) {
  std::unique_lock lock{heap_.mutex};
  StackCore* owner = owner_of(thunk);
  if (owner == nullptr) return {};
  if (owner->status() == Status::suspended) return owner->closure.as<Stack>();
  const bool waits_here = owner->status() == Status::waiting && owner->last_runner() == core_.id();
  lock.unlock();
  return waits_here ? closure_of(*owner) : Ref<Stack>{};
}

Step Machine::wait_for_another_thread(Value& thunk) {
  const absl::Cleanup stop_waiting = [&] {
    const std::scoped_lock lock{heap_.mutex};
    awaited_ = nullptr;
  };
  // An update wakes nobody, so that it costs nothing. The waiter keeps looking instead.
  spin_until([&] { return owner_of(thunk) == nullptr || core_.limit().is_due(Reason::stop); });
  bool has_collected = false;
  for (std::chrono::microseconds nap{20};;
       nap = std::min(2 * nap, std::chrono::microseconds{1000})) {
    std::unique_lock lock{heap_.mutex};
    const StackCore* owner = owner_of(thunk);
    if (owner == nullptr || owner->status() == Status::frozen) return try_again(thunk);
    awaited_ = &thunk;
    if (const StackCore* own = stack_that_blocks_itself()) {
      awaited_ = nullptr;
      lock.unlock();
      if (is_computing_on(*own)) return raise(failure(Failure::Cause::loop), Timing::synchronous);
      if (std::exchange(has_collected, true)) return raise_deadlock(thunk);
      // The stack in the way may be one that nothing can resume.
      core_.collect(Extent::major);
      continue;
    }
    const bool may_be_abandoned = owner->status() == Status::suspended;
    lock.unlock();
    {
      const ForeignCall outside{mutator_};
      std::this_thread::sleep_for(may_be_abandoned ? std::chrono::microseconds{100} : nap);
    }
    if (may_be_abandoned) return try_again(thunk);
  }
}

// A thread that awaits a thunk runs no code, so the thunks that it owns cannot change under this.
const StackCore* Machine::stack_that_blocks_itself() const {
  const Machine* waiter = this;
  bool another_will_give_way = false;
  for (std::size_t hops = heap_.world.size(); hops > 0 && waiter->awaited_ != nullptr; --hops) {
    const StackCore* owner = owner_of(*waiter->awaited_);
    if (owner == nullptr || owner->status() == Status::frozen) return nullptr;
    MutatorCore* runner = heap_.world.find(owner->last_runner());
    if (runner == nullptr) return waiter == this ? owner : nullptr;
    if (runner == &core_) return another_will_give_way && is_computing_on(*owner) ? nullptr : owner;
    waiter = &runner->machine();
    another_will_give_way |= waiter->awaited_ != nullptr && !waiter->is_computing_on(*owner);
  }
  return nullptr;
}

Step Machine::thaw(Value& thunk) {
  if (!can_start_a_thunk()) return try_again(thunk);
  // Making room may collect, and another thread may then take some of the frames first.
  for (std::size_t room = 0;; core_.grow_stack_or_collect(room)) {
    const std::scoped_lock lock{heap_.mutex};
    StackCore* frozen = owner_of(thunk);
    if (frozen == nullptr || frozen->status() != Status::frozen) return try_again(thunk);
    FramePosition last = frozen->top();
    while (!updates(last.frame(), thunk)) last.advance();
    if (frozen->bytes_to_copy(last) > room) {
      room = frozen->bytes_to_copy(last);
      continue;
    }
    current_->take_frames(*frozen, last);
    // What is left now waits for the thunk, which is still in the frame's one field.
    Closure::create(last.address, info_of<ReenterFrame>());
    frozen->unwind_to(last);
    return return_value(mutator_, Value{});
  }
}

Ref<Stack> Machine::closure_of(StackCore& stack) {
  if (stack.closure.is_immediate()) stack.closure = make<Stack>(mutator_, &stack, 0U, 0U, 0U);
  return stack.closure.as<Stack>();
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
