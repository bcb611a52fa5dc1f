// Stacks as closures: one-shot continuations, coroutines and green threads.
#pragma once

#include "thunkery/c/error.h"

THK_BEGIN_DECLARATIONS

typedef enum thk_status { THK_NOT_A_STACK, THK_SUSPENDED, THK_RUNNING, THK_FINISHED } thk_status;

/// A stack that applies `function` to the value that it is first resumed with.
thk_value thk_make_stack(thk_mutator* mutator, thk_value function);
thk_value thk_current_stack(thk_mutator* mutator);
/// THK_NOT_A_STACK is a failure, and sets the thread's error.
thk_status thk_stack_status(thk_value stack);

/// From hand-written code: runs `stack` until it suspends or finishes.
thk_value thk_resume(thk_mutator* mutator, thk_value stack, thk_value value);

// Steps that suspend the running stack. Making one is a safe point.
thk_step thk_switch_to(thk_mutator* mutator, thk_value stack, thk_value value);
thk_step thk_suspend(thk_mutator* mutator, thk_value value);
/// The same two for a stack that needs no value in return, so that its thunks can go on without it.
thk_step thk_yield_to(thk_mutator* mutator, thk_value stack, thk_value value);
thk_step thk_yield(thk_mutator* mutator, thk_value value);
thk_step thk_raise_in(thk_mutator* mutator, thk_value stack, thk_value exception);

/// Finishes a suspended stack without running it.
bool thk_drop(thk_mutator* mutator, thk_value stack);

/// Is called to force a thunk that another stack is evaluating, and gives a step that switches
/// away. `owner` is an immediate unless that stack is suspended.
bool thk_set_wait_handler(thk_mutator* mutator,
                          thk_step (*handler)(thk_mutator*, thk_value owner, void* data),
                          void* data);

THK_END_DECLARATIONS
