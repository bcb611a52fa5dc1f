// Dropping frames for an exception, so that every thunk under evaluation stays valid.
#include <new>
#include <optional>
#include <utility>

#include "gc/machine/exceptions.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class Machine::Unwinder {
 public:
  /// For a value.
  Unwinder(Machine& machine, Timing timing, Value exception)
      : machine_{machine},
        timing_{timing},
        exception_{exception},
        is_catchable_{!is_native_exception(exception)} {}
  /// For any other C++ exception.
  Unwinder(Machine& machine, Timing timing, std::exception_ptr native)
      : machine_{machine}, timing_{timing}, native_{std::move(native)}, is_catchable_{false} {}

  Step run() {
    Mutator& mutator = machine_.mutator_;
    if (timing_ != Timing::synchronous) free_earlier_frames();
    while (true) {
      if (timing_ == Timing::between_steps) freeze();
      const Closure& frame = machine_.stack().uncover();
      if (is_any_of<StopFrame>(frame)) return {nullptr, exception_};
      if (is_any_of<BottomFrame>(frame)) {
        machine_.finish_stack();
        continue;
      }
      const bool is_restartable = is_any_of<detail::RestartFrame>(frame);
      // With no room to keep the exception, the thunk will raise it by starting again.
      if (is_restartable && (timing_ != Timing::synchronous || !try_make_raiser())) {
        restart(frame);
        continue;
      }
      if (is_restartable || is_any_of<UpdateFrame>(frame)) raise_again(frame);
      machine_.registers_.sp += frame.size_in_words() * word_size;
      if (is_handler(frame)) {
        machine_.stack().uncover();
        return return_value(mutator, exception_);
      }
    }
  }

 private:
  [[nodiscard]] bool is_handler(const Closure& frame) const {
    return is_catchable_ && is_any_of<detail::TryFrame>(frame);
  }

  /// Both kinds of frame hold the thunk in their one field.
  void raise_again(const Closure& frame) {
    if (!try_make_raiser()) raiser_ = raiser_of(machine_.mutator_, exhaustion());
    const Value thunk = frame.fields()[0];
    thunk.closure()->for_each_slot([&](Value& slot) {
      if (&slot != &detail::thunk_state(thunk.bits())) slot = {};
    });
    thk_update(thunk, *raiser_);
  }

  static Value exhaustion() { return failure(Failure::Cause::heap_exhausted); }

  /// False if it is not yet made and there is no room.
  bool try_make_raiser() {
    if (raiser_) return true;
    Mutator& mutator = machine_.mutator_;
    const detail::KeepAlive keep{machine_.registers_, {&exception_, 1}};
    try {
      raiser_ = raiser_of(mutator, native_ ? box_native_exception(mutator, *native_) : exception_);
    } catch (const std::bad_alloc&) {
      return false;
    }
    return true;
  }

  /// Freezing never collects, and what it froze before may be all that fills the heap.
  void free_earlier_frames() {
    if (exception_ == exhaustion()) return;
    const detail::KeepAlive keep{machine_.registers_, {&exception_, 1}};
    try {
      machine_.core_.collect_if_past_trigger();
    } catch (const std::bad_alloc&) {
      // The frames must be dropped all the same.
    }
  }

  /// The frames below it are then waiting for a thunk, so they can be frozen.
  void restart(const Closure& frame) {
    detail::store_release(detail::thunk_state(frame.fields()[0].bits()), detail::unevaluated);
    Closure::create(address_of(&frame), info_of<ReenterFrame>());
    timing_ = Timing::between_steps;
  }

  /// Moves the frames that thunks need to a stack of their own. Nothing is allocated in the heap,
  /// which may be full, and at most one segment's frames are copied.
  void freeze() {
    timing_ = Timing::in_a_step;
    StackCore& stack = machine_.stack();
    FramePosition last;
    for (FramePosition at = stack.top();
         !is_any_of<StopFrame, BottomFrame>(at.frame()) && !is_handler(at.frame()); at.advance()) {
      if (is_any_of<UpdateFrame>(at.frame())) last = at;
    }
    if (!last) return;

    StackSpace& space = machine_.heap_.stacks;
    const Ceiling ceiling = machine_.heap_.sizing.max_capacity();
    const std::scoped_lock lock{machine_.heap_.mutex};
    StackCore* frozen = space.create(ceiling);
    if (frozen == nullptr) return;
    if (frozen->make_room(stack.bytes_to_copy(last), ceiling) == 0) return space.destroy(*frozen);
    frozen->take_frames(stack, last);
    frozen->freeze();
    space.adopt(*frozen, true);
  }

  Machine& machine_;
  Timing timing_;
  Value exception_;
  std::optional<std::exception_ptr> native_;
  bool is_catchable_;
  /// Made when it is first needed. Nothing collects once it has been.
  std::optional<Value> raiser_;
};

Step Machine::raise(Value exception, Timing timing) {
  const Step step = Unwinder{*this, timing, exception}.run();
  if (step.code == nullptr) run_->has_raised = timing;
  return step;
}

void Machine::throw_raised(Value exception, Timing timing) {
  try {
    throw_as_native(mutator_, exception);
  } catch (...) {
    if (timing != Timing::synchronous) interruption_ = std::current_exception();
    throw;
  }
}

Step Machine::recover() {
  const std::exception_ptr thrown = std::current_exception();
  const Timing asynchronous =
      std::exchange(run_->is_delivering, false) ? Timing::between_steps : Timing::in_a_step;
  const Timing timing = thrown == interruption_ ? asynchronous : Timing::synchronous;
  // The thunks are seen to inside each clause, as a cancelled thread must not leave one.
  const auto go_on_with = [&](Step step) {
    if (step.code == nullptr && !is_deferring()) throw;
    return step;
  };
  try {
    throw;
  } catch (const std::bad_alloc&) {
    // Whoever ran short, the thunks are not to blame.
    return go_on_with(raise(failure(Failure::Cause::heap_exhausted), asynchronous));
  } catch (const Raised& raised) {
    if (!raised.belongs_to(mutator_.heap()))
      return go_on_with(Unwinder{*this, timing, thrown}.run());
    const bool is_passing = raised.value() == failure(Failure::Cause::stack_overflow) ||
                            raised.value() == failure(Failure::Cause::deadlock);
    return go_on_with(raise(raised.value(), is_passing ? asynchronous : timing));
  } catch (...) {
    return go_on_with(Unwinder{*this, timing, thrown}.run());
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
