// Putting the stack back as it was before a step that has been cut short. See Note [Restarting a
// step] in gc/stacks/step_inputs.hpp.
#pragma once

#include "gc/stacks/stack_core.hpp"
#include "gc/stacks/step_inputs.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Pushes a frame that will take a step that has not begun. False if there is no room.
bool set_step_aside(StackCore& stack, Step step, Ceiling ceiling);

/// True if the running stack now holds all that is left to do. It is false if the inputs are
/// incomplete, or if the step has pushed a handler frame and the exception `is_catchable` by that.
bool rewind_step(StackCore& stack, StepInputs& inputs, Ceiling ceiling, bool is_catchable);

/// Makes the thunk of an update frame or a restart frame unevaluated, and turns the frame into one
/// that forces the thunk again. Requires that the thunk has its fields.
void restart_thunk(const Closure& frame);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
