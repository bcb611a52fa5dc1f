// Making, switching to and dropping stacks.
#include "thunkery/continuation.hpp"

#include <stdexcept>

#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"
#include "thunkery/exception.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

using gc::StackCore;

/// Gets it for this thread alone. Throws std::logic_error unless it is suspended.
StackCore& take(Ref<Stack> stack) {
  if (!stack) detail::throw_no_stack();
  StackCore* core = gc::core_of(stack);
  if (core != nullptr && core->try_take()) return *core;
  if (core == nullptr || status(stack) == StackStatus::finished) {
    throw std::logic_error{
        "thunkery: this stack is not suspended: it has finished or been dropped"};
  }
  if (core->status() != StackCore::Status::waiting) {
    throw std::logic_error{"thunkery: this stack is not suspended: it is running"};
  }
  throw std::logic_error{
      "thunkery: this stack is waiting in a native call of run(), force(), apply() or resume(); "
      "only that thread can go back to it, and a later such call has to return first"};
}

StackCore& home_to_suspend_to(const gc::Machine& machine) {
  if (&machine.home() != &machine.stack()) return machine.home();
  throw std::logic_error{
      "thunkery: suspend() has nowhere to go: the innermost run(), force(), apply() or resume() "
      "began on this stack, and a native call cannot be suspended"};
}

}  // namespace

StackCore& gc::Machine::take_for_running(Ref<Stack> stack) {
  return core_of(stack) == &home() && current_ != &home() ? home() : take(stack);
}

StackStatus status(Ref<Stack> stack) {
  if (!stack) detail::throw_no_stack();
  const StackCore* core = gc::core_of(stack);
  switch (core != nullptr ? core->status() : StackCore::Status::finished) {
    case StackCore::Status::suspended:
    case StackCore::Status::waiting:
      return StackStatus::suspended;
    case StackCore::Status::running:
      return StackStatus::running;
    case StackCore::Status::frozen:
    case StackCore::Status::finished:
      break;
  }
  return StackStatus::finished;
}

THUNKERY_ENTRY(detail::SwitchFrame, mutator, value) {
  const auto request = pop<detail::SwitchFrame>(mutator);
  gc::Machine& machine = mutator.core().machine();
  StackCore& target =
      request.target ? machine.take_for_running(request.target) : home_to_suspend_to(machine);
  if (request.how == detail::Switch::yield) {
    // It fits where the larger frame has just been popped from.
    using Reenter = detail::FrameAccess<gc::ReenterFrame>;
    Reenter::write(mutator.registers().sp -= Reenter::bytes, Value{});
  }
  machine.switch_to(target);
  if (request.how == detail::Switch::raise) return machine.raise(value, gc::Timing::asynchronous);
  return return_value(mutator, value);
}

THUNKERY_ENTRY(gc::BottomFrame, mutator, value) {
  mutator.core().machine().finish_stack();
  return return_value(mutator, value);
}

Ref<Stack> detail::new_stack(Mutator& mutator, std::span<Value> function) {
  Value closure = make<Stack>(mutator, nullptr, 0U, 0U, 0U);
  const KeepAlive keep{mutator.registers(), {&closure, 1}};
  StackCore& stack = mutator.core().create_stack();
  stack.closure = closure;
  payload_of<Stack>(closure.address()).core = &stack;

  const Address top = stack.top().address - FrameAccess<CallFrame>::bytes;
  FrameAccess<CallFrame>::write(top, function[0]);
  stack.unwind_to({stack.top().segment, top});
  mutator.core().heap().stacks.adopt(stack, is_young(closure));
  return closure.as<Stack>();
}

Ref<Stack> detail::running_stack(Mutator& mutator, std::span<Value> /*nothing*/) {
  gc::Machine& machine = mutator.core().machine();
  return machine.closure_of(machine.stack());
}

Value detail::resume_stack(Mutator& mutator, std::span<Value> stack_and_value) {
  return run(mutator, [&] {
    return switch_to(mutator, std::exchange(stack_and_value[0], {}).as<Stack>(),
                     std::exchange(stack_and_value[1], {}));
  });
}

void detail::throw_no_stack() {
  throw std::invalid_argument{"thunkery: an immediate was given where a stack is needed"};
}

void drop(Mutator& mutator, Ref<Stack> stack) {
  if (status(stack) == StackStatus::finished) return;
  StackCore& core = take(stack);
  gc::FramePosition at = core.top();
  while (at && !gc::is_any_of<gc::UpdateFrame>(at.frame())) at.advance();
  if (!at) return core.finish();
  core.freeze();
  mutator.core().heap().wake_waiters();
}

}  // namespace thunkery::inline THUNKERY_VARIANT
