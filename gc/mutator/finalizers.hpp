// Running the finalizers that are due.
//
// Note [Finalizers that wait]
//
// A finalizer runs on top of the frames that it interrupts. If it forces a thunk that those frames
// are evaluating, neither can go on, so the finalizer gives way:
//
//   1. The FinalizerFrame under it becomes the update frame of a new thunk, the *rest* of it.
//   2. FinalizerMustWait unwinds it. That is asynchronous, so its frames are frozen for that thunk.
//   3. A record of the rest waits in `Ephemerons::blocked`, keyed by the thunk that was in the way.
//      Updating that thunk makes the record due, and running the record forces the rest.
//
// Native frames cannot be frozen, so a step that called force() starts again.
#pragma once

#include "gc/stacks/segment.hpp"
#include "thunkery/mutator.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// The finalizer has not failed, so no handler frame takes this, and it is no std::exception.
struct FinalizerMustWait {};

/// If one throws, the others stay due. Releases the resources that have died, too.
void run_finalizers(Mutator& mutator);

/// For the finalizer over `frame`, a FinalizerFrame of the running stack, which needs the value of
/// `thunk`. That variable is a root.
[[noreturn]] void make_finalizer_wait(Mutator& mutator, FramePosition frame, Value& thunk);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
