// Letting a step end before an asynchronous exception takes effect.
//
// A step that is cut short starts again when its thunk is next forced, and so repeats its stores
// and its I/O: see Note [Restarting a step]. A step under a thunk is therefore given a grace, in
// which the exception is pending. The exception is raised when the step ends or the grace runs out.
#include <utility>

#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

/// Interruptible checks that a step may pass with an exception pending.
constexpr std::uint16_t grace_checks = 1000;

/// The frame that says what the step on top works for. Null if it is over `most_frames` down.
const Closure* nearest_owner(FramePosition at, std::size_t most_frames) {
  for (; most_frames > 0; --most_frames, at.advance()) {
    if (is_any_of<UpdateFrame, FinalizerFrame, detail::RestartFrame, StopFrame, BottomFrame>(
            at.frame())) {
      return &at.frame();
    }
  }
  return nullptr;
}

}  // namespace

bool Machine::is_in_a_step_of_a_thunk() const {
  return run_ != nullptr && is_any_of<UpdateFrame>(*nearest_owner(current_->top(), SIZE_MAX));
}

void Machine::postpone() {
  run_->pending = std::current_exception();
  run_->grace = {.checks = grace_checks, .blocks = Sizing::step_blocks};
  registers_.trap.store(UINTPTR_MAX);
}

bool Machine::postpone_interruption() {
  if (run_ != nullptr) interruption_ = std::current_exception();
  if (!is_in_a_step_of_a_thunk()) return false;
  postpone();
  return true;
}

Address Machine::postpone_exhaustion(absl::FunctionRef<Address()> take_from_reserve) {
  if (!is_in_a_step_of_a_thunk()) return 0;
  if (run_->pending == nullptr) postpone();
  const Address address = run_->grace.blocks > 0 ? take_from_reserve() : 0;
  if (address != 0) {
    --run_->grace.blocks;
    set_has_spent_reserve(true);
  } else if (run_->pending != interruption_) {
    // The caller is about to throw the same error, and once is enough.
    run_->pending = nullptr;
  }
  return address;
}

void Machine::count_check() {
  if (--run_->grace.checks == 0) throw_pending(*run_);
}

// A step that this stops has done nothing yet, so starting it again repeats nothing.
void Machine::refill_reserve() {
  core_.collect_until_within_limit();
  set_has_spent_reserve(false);
}

void Machine::set_has_spent_reserve(bool has_spent) {
  has_spent_reserve_ = has_spent;
  set_shared(is_shared());
}

void Machine::prepare_step_inputs(std::size_t used_bytes) {
  // A minor collection must not walk a deep stack. If the owner is further down, the inputs are
  // kept.
  constexpr std::size_t most_frames = 256;
  FramePosition top = current_->top();
  for (Run* run = run_; run != nullptr; top = run->top_before, run = run->outer) {
    if (!run->inputs.are_complete()) continue;
    const Closure* owner = nearest_owner(top, most_frames);
    if (owner == nullptr || is_any_of<UpdateFrame, FinalizerFrame>(*owner)) {
      run->inputs.prepare_for_collection(used_bytes);
    } else {
      run->inputs.release();
    }
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
