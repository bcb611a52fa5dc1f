// Forcing a thunk that some stack is already evaluating.
#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "gc/mutator/finalizers.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/blackholes.hpp"
#include "gc/stacks/frames.hpp"
#include "gc/threads/spin.hpp"
#include "gc/threads/waiting.hpp"
#include "thunkery/exception.hpp"
#include "thunkery/foreign.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

using Status = StackCore::Status;

bool updates(const Closure& frame, Value thunk) {
  return is_any_of<UpdateFrame, detail::RestartFrame>(frame) && frame.fields()[0] == thunk;
}

/// A wait handler's call costs about as much as tracing this many bytes.
constexpr std::uint64_t cost_of_a_wait = 64;
/// Sleeping for a millisecond counts as this many. A thread that waits for a suspended stack then
/// spends about a sixteenth of its time on collections, at a gibibyte a second.
constexpr std::uint64_t cost_of_a_millisecond = 64 << 10;

constexpr std::chrono::milliseconds longest_nap{4096};

Step try_again(Value thunk) { return {detail::evaluate_slowly, thunk}; }

}  // namespace

[[gnu::noinline]] Step Machine::enter_blackhole(Value thunk) {
  const detail::LibraryEntry entry{registers_};
  heap_.require_usable();
  const detail::KeepAlive keep{registers_, {&thunk, 1}};
  if (const StackCore* owner = owner_of(thunk); owner != nullptr && owner == current_) {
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
  const Ref<Stack> suspended_owner = suspended_owner_of(thunk);
  const detail::Callout callout{registers_, &suspended_owner};
  return (*handler)(mutator_, suspended_owner);
}

Step Machine::raise_deadlock(Value& thunk) {
  push<ReenterFrame>(mutator_, thunk);
  for (FramePosition at = current_->top(); interrupted_at && at && at != interrupted_at;
       at.advance()) {
    if (is_any_of<FinalizerFrame>(at.frame())) make_finalizer_wait(mutator_, at, thunk);
  }
  return raise(failure(Failure::Cause::deadlock), Timing::asynchronous);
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
  const bool will_wait = wait_handler_ || is_elsewhere(*owner);
  wait_cost_ += cost_of_a_wait;
  if (will_wait && wait_cost_ < std::max(heap_.sizing.live_bytes(), block_size)) return false;
  wait_cost_ = 0;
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

// The thunk's update wakes this thread, and so does a request for a handler. It also wakes by
// itself, ever more seldom, since nothing announces that the owner's stack has been suspended and
// forgotten.
Step Machine::wait_for_another_thread(Value& thunk) {
  Attachment& self = core_.attachment();
  const auto stop_waiting = [&] {
    const std::scoped_lock lock{heap_.mutex};
    self.awaited = nullptr;
  };
  const absl::Cleanup at_the_end = stop_waiting;
  spin_until([&] { return owner_of(thunk) == nullptr || core_.limit().is_due(Reason::stop); });
  bool has_collected = false;
  for (std::chrono::milliseconds nap{1};; nap *= 4) {
    std::unique_lock lock{heap_.mutex};
    const StackCore* owner = owner_of(thunk);
    if (owner == nullptr || !mark_as_awaited(thunk)) return try_again(thunk);
    self.awaited = &thunk;
    if (const StackCore* own = stack_that_blocks_itself()) {
      self.awaited = nullptr;
      const bool may_be_unreachable = own->status() == Status::suspended;
      lock.unlock();
      if (is_computing_on(*own)) return raise(failure(Failure::Cause::loop), Timing::synchronous);
      if (!may_be_unreachable || std::exchange(has_collected, true)) return raise_deadlock(thunk);
      // The stack in the way may be one that nothing can resume.
      core_.collect(Extent::major);
      continue;
    }
    MutatorCore* runner = heap_.world.find(owner->last_runner());
    const std::thread::id owners_thread =
        runner != nullptr ? runner->attachment().thread : std::thread::id{};
    lock.unlock();
    nap = std::min(nap, longest_nap);
    sleep(nap, owners_thread);
    if (core_.limit().is_a_handler_due()) {
      stop_waiting();
      core_.serve_interrupts();
      return try_again(thunk);
    }
    if (should_check_that_owner_lives(thunk)) core_.collect(Extent::major);
  }
}

void Machine::sleep(std::chrono::milliseconds nap, std::thread::id owner) {
  const auto start = std::chrono::steady_clock::now();
  {
    const ForeignCall outside{mutator_};
    const Waiting waiting{heap_.world, &core_.attachment(), owner};
    core_.limit().sleep(nap);
  }
  const std::chrono::duration<double, std::milli> slept = std::chrono::steady_clock::now() - start;
  wait_cost_ += static_cast<std::uint64_t>(slept.count() * cost_of_a_millisecond);
}

// A thread that awaits a thunk runs no code, so the thunks that it owns cannot change under this.
const StackCore* Machine::stack_that_blocks_itself() const {
  MutatorCore* waiter = &core_;
  MutatorCore* will_give_way = nullptr;
  for (std::size_t hops = heap_.world.size(); hops > 0 && waiter->attachment().awaited != nullptr;
       --hops) {
    const StackCore* owner = owner_of(*waiter->attachment().awaited);
    if (owner == nullptr || owner->status() == Status::frozen) return nullptr;
    MutatorCore* runner = heap_.world.find(owner->last_runner());
    if (runner == nullptr) return waiter == &core_ ? owner : nullptr;
    if (runner == &core_) {
      if (will_give_way == nullptr || !is_computing_on(*owner)) return owner;
      will_give_way->limit().wake();
      return nullptr;
    }
    waiter = runner;
    if (waiter->attachment().awaited != nullptr && !waiter->machine().is_computing_on(*owner))
      will_give_way = waiter;
  }
  return nullptr;
}

Step Machine::thaw(Value& thunk) {
  require_reserve();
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
    break;
  }
  if (needs_no_value(current_->uncover())) return return_value(mutator_, Value{});
  // The stack was waiting to be resumed with a value, and making one up would be a wrong result.
  return raise(failure(Failure::Cause::abandoned), Timing::synchronous);
}

Ref<Stack> Machine::closure_of(StackCore& stack) {
  if (stack.closure.is_immediate()) stack.closure = make<Stack>(mutator_, &stack, 0U, 0U, 0U);
  return stack.closure.as<Stack>();
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
