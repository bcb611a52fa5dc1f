// Making, switching to and dropping stacks.
#include "thunkery/continuation.hpp"
#include <stdexcept>
#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"
#include "thunkery/exception.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

using gc::StackCore;

StackCore& suspended_core(Ref<Stack> stack) {
  if (!stack) detail::throw_no_stack();
  switch (status(stack)) {
    case StackStatus::suspended:
      return *stack->core;
    case StackStatus::running:
      throw std::logic_error{
          "thunkery: this stack is not suspended: it is the one that is running"};
    case StackStatus::finished:
      break;
  }
  throw std::logic_error{"thunkery: this stack is not suspended: it has finished or been dropped"};
}

[[noreturn]] void throw_native_frames() {
  throw std::logic_error{
      "thunkery: this stack is waiting in a native call of run(), force(), apply() or resume(), "
      "and a later such call has to return first"};
}

StackCore& target_of(const detail::SwitchFrame& request, const gc::Machine& machine) {
  if (request.target) {
    StackCore& target = suspended_core(request.target);
    if (target.native_runs != 0 && &target != &machine.home()) throw_native_frames();
    return target;
  }
  if (&machine.home() != &machine.stack()) return machine.home();
  throw std::logic_error{
      "thunkery: suspend() has nowhere to go: the innermost run(), force(), apply() or resume() "
      "began on this stack, and a native call cannot be suspended"};
}

}  // namespace

StackStatus status(Ref<Stack> stack) {
  if (!stack) detail::throw_no_stack();
  if (stack->core == nullptr) return StackStatus::finished;
  const bool is_running = stack->core->status() == StackCore::Status::running;
  return is_running ? StackStatus::running : StackStatus::suspended;
}

THUNKERY_ENTRY(detail::SwitchFrame, mutator, value) {
  const auto request = pop<detail::SwitchFrame>(mutator);
  gc::Machine& machine = mutator.core().machine();
  machine.switch_to(target_of(request, machine));
  if (request.raises) return machine.raise(value, gc::Timing::between_steps);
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
  mutator.heap().core().stacks.adopt(stack, is_young(closure));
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

void drop(Mutator& /*mutator*/, Ref<Stack> stack) {
  if (status(stack) == StackStatus::finished) return;
  StackCore& core = suspended_core(stack);
  if (core.native_runs != 0) throw_native_frames();
  gc::FramePosition at = core.top();
  while (at && !gc::is_any_of<gc::UpdateFrame>(at.frame())) at.advance();
  at ? core.freeze() : core.finish();
}

}  // namespace thunkery::inline THUNKERY_VARIANT
