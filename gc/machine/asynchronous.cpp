// Putting off an asynchronous exception until the step in hand has ended.
//
// A step that is cut short takes with it what it held in native variables, and the thunk that it
// was working for could then never be finished. Between steps, everything is on the stack.
#include <utility>

#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

/// One block each for the nursery and the stack, and one to spare.
constexpr std::uint8_t most_overdrafts = 3;
constexpr std::uint16_t most_checks_passed_over = 1000;

}  // namespace

bool Machine::defer_interruption() {
  if (run_ == nullptr) return false;
  interruption_ = std::current_exception();
  if (!step_has_a_thunk_to_lose()) return false;
  defer();
  return true;
}

Address Machine::overdraw(absl::FunctionRef<Address()> borrow) {
  if (run_ == nullptr) return 0;
  const bool may = run_->overdrafts < most_overdrafts && step_has_a_thunk_to_lose();
  const Address address = may ? borrow() : 0;
  if (address != 0) {
    ++run_->overdrafts;
    set_overdrawn(true);
    if (!is_deferring()) defer();
  } else if (run_->deferred != interruption_) {
    // It is about to be thrown, and once is enough.
    take_deferred(*run_);
  }
  return address;
}

bool Machine::repay() {
  try {
    core_.collect_until_within_limit();
  } catch (const std::bad_alloc&) {
    if (!is_deferring()) defer();
    return false;
  }
  set_overdrawn(false);
  return true;
}

void Machine::set_overdrawn(bool is_overdrawn) {
  is_overdrawn_ = is_overdrawn;
  set_shared(is_shared());
}

void Machine::lose_patience() {
  if (--run_->patience == 0) std::rethrow_exception(take_deferred(*run_));
}

void Machine::defer() {
  run_->deferred = std::current_exception();
  registers_.trap.store(UINTPTR_MAX);
  run_->patience = most_checks_passed_over;
}

std::exception_ptr Machine::take_deferred(Run& run) {
  run.overdrafts = 0;
  return std::exchange(run.deferred, nullptr);
}

void Machine::deliver_deferred(Step next) {
  const std::exception_ptr exception = take_deferred(*run_);
  if (next.code != nullptr) {
    using Retry = detail::FrameAccess<RetryFrame>;
    const Address top = current_->make_room(Retry::bytes, heap_.sizing.max_capacity());
    if (top != 0) {
      Retry::write(top, next.code, next.value);
      registers_.sp = top;
      run_->is_delivering = true;
    }
  }
  std::rethrow_exception(exception);
}

bool Machine::step_has_a_thunk_to_lose() const {
  FramePosition at = current_->top();
  while (!is_any_of<UpdateFrame, detail::RestartFrame, StopFrame, BottomFrame>(at.frame())) {
    at.advance();
  }
  return is_any_of<UpdateFrame>(at.frame());
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
