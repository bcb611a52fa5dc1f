// What the trampoline does between steps when it is trapped: stopping, and the poll handler.
#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <stdexcept>

#include "gc/machine/rewind.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"
#include "thunkery/continuation.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

bool enters_a_thunk(Step step) {
  return !step.value.is_evaluated() && is_thunk(step.value.closure()->info()->kind) &&
         enter(step.value).code == step.code;
}

}  // namespace

[[gnu::noinline]] Step Machine::serve_trap(Step next) {
  const detail::LibraryEntry entry{registers_};
  // A thunk may be replaced by its value before the step is taken.
  if (enters_a_thunk(next)) {
    next.code = detail::evaluate_slowly;
  }
  // The step that has ended needs its inputs no longer.
  run_->inputs.code = detail::to_c(next.code);
  thk_begin_step(&registers_, next.value);
  // The trap stays set for whatever else is waiting.
  if (run_->pending != nullptr) {
    if (next.code != nullptr) set_step_aside(*current_, next, heap_.sizing.max_capacity());
    throw_pending(*run_);
  }
  registers_.trap.store(0);
  if (core_.limit().is_due(Reason::stop)) {
    const detail::KeepAlive keep{registers_, {&next.value, 1}};
    core_.stop_if_asked();
  }
  if (!wants_preemption_ || next.code == nullptr || run_->depth > preemption_depth_) return next;
  wants_preemption_ = false;
  // A stack that is about to switch away may already be in one of its scheduler's queues.
  const bool is_switching = next.code == info_of<detail::SwitchFrame>().entry();
  if (!is_switching && !core_.handlers().is_masked(Reason::preemption)) return preempt(next);
  core_.request(Reason::preemption);
  return next;
}

void Machine::preempt_soon() {
  if (!core_.handlers().poll) return;
  wants_preemption_ = true;
  registers_.trap.store(UINTPTR_MAX);
  // Code that is not on the trampoline waits here while other stacks run.
  if (run_ == nullptr) thunkery::run(mutator_, [&] { return return_value(mutator_, Value{}); });
}

void Machine::allow_preemption_here() {
  preemption_depth_ = std::max<std::uint32_t>(run_ != nullptr ? run_->depth : 0, 1);
}

Step Machine::preempt(Step next) {
  const auto handler = core_.handlers().poll.get();
  if (handler == nullptr) return next;
  push<RetryFrame>(mutator_, next.code, next.value);
  run_->inputs.release();
  Value interrupted = closure_of(*current_);
  const detail::KeepAlive keep{registers_, {&interrupted, 1}};
  // It is suspended before the handler sees it, so that it may be handed to another thread.
  const bool was_home = current_ == &home();
  if (!was_home) switch_to(home());

  Ref<Stack> chosen;
  try {
    const absl::Cleanup leave = [&] {
      is_in_poll_handler_ = false;
      core_.restart_poll_interval();
      core_.restore_limit();
    };
    is_in_poll_handler_ = true;
    // This run serves all that has asked for one so far.
    core_.limit().withdraw(Reason::preemption);
    core_.handlers().poll_event = false;
    core_.handlers().while_masking({},
                                   [&] { chosen = (*handler)(mutator_, interrupted.as<Stack>()); });
    if (!chosen) throw std::invalid_argument{"thunkery: the poll handler returned no stack"};
    if (core_of(chosen) != current_) switch_to(take_for_running(chosen));
  } catch (...) {
    StackCore* stack = was_home ? nullptr : core_of(interrupted.as<Stack>());
    if (stack != nullptr && stack->try_take()) switch_to(*stack);
    interruption_ = std::current_exception();
    throw;
  }
  return return_value(mutator_, Value{});
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
