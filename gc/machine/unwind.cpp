// Dropping frames for an exception, so that every thunk under evaluation stays valid.
#include <new>
#include <optional>
#include <typeinfo>
#include <utility>

#include "gc/machine/exceptions.hpp"
#include "gc/machine/rewind.hpp"
#include "gc/mutator/finalizers.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/blackholes.hpp"
#include "gc/stacks/frames.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

/// Makes the thunk of an update frame or a restart frame stand for `raiser`.
void fail_thunk(const Closure& frame, Value raiser) {
  const Value thunk = frame.fields()[0];
  thunk.closure()->for_each_slot([&](Value& slot) {
    if (&slot != &detail::thunk_state(thunk.bits())) slot = {};
  });
  thk_update(thunk, raiser);
}

void abandon_thunk(Mutator& mutator, const Closure& frame) {
  fail_thunk(frame, raiser_of(mutator, failure(Failure::Cause::abandoned)));
}

}  // namespace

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
    if (timing_ == Timing::asynchronous) {
      free_earlier_frames();
      if (rewind_step(machine_.stack(), machine_.run_->inputs, max_capacity(), is_catchable_))
        freeze();
    }
    machine_.run_->inputs.release();
    while (true) {
      const Closure& frame = machine_.stack().uncover();
      if (is_any_of<StopFrame>(frame)) {
        note_interruption();
        return {nullptr, exception_};
      }
      if (is_any_of<BottomFrame>(frame)) {
        machine_.finish_stack();
        // A stack that was preempted is not waiting for the one that has failed.
        if (needs_no_value(machine_.stack().uncover())) resume_later();
        continue;
      }
      const bool is_restartable = is_any_of<detail::RestartFrame>(frame);
      if ((is_restartable || is_any_of<UpdateFrame>(frame)) && is_catchable_ &&
          exception_ == machine_.caught_interruption && was_interrupted(frame.fields()[0])) {
        is_raised_again_ = true;
      }
      // With no room to keep the exception, the thunk will raise it by starting again.
      if (is_restartable && (!is_the_thunks_own() || !try_make_raiser())) {
        restart_thunk(frame);
        resume_later();
        continue;
      }
      if (is_restartable || is_any_of<UpdateFrame>(frame)) {
        is_the_thunks_own() && try_make_raiser() ? fail_thunk(frame, *raiser_)
                                                 : abandon_thunk(mutator, frame);
      }
      machine_.registers_.sp += frame.size_in_words() * word_size;
      if (is_handler(frame)) {
        machine_.stack().uncover();
        note_interruption();
        return return_value(mutator, exception_);
      }
    }
  }

  /// A synchronous exception is asynchronous to frames that were not waiting for its source.
  [[nodiscard]] Timing timing() const { return timing_; }

 private:
  [[nodiscard]] bool is_handler(const Closure& frame) const {
    return is_catchable_ && is_any_of<detail::TryFrame>(frame);
  }
  [[nodiscard]] Ceiling max_capacity() const { return machine_.heap_.sizing.max_capacity(); }

  /// Whether the exception is the true result of the thunks that it passes.
  [[nodiscard]] bool is_the_thunks_own() const {
    return timing_ == Timing::synchronous && !is_transient(exception_) && !is_raised_again_;
  }

  /// The code that now gets the exception may clean up and raise it again, which looks synchronous.
  /// The thunk that this code works for must not then keep a timeout as its result.
  void note_interruption() {
    if (!is_catchable_ || is_the_thunks_own() || is_transient(exception_)) return;
    for (FramePosition at = machine_.stack().top(); at; at.advance()) {
      if (!is_any_of<UpdateFrame, detail::RestartFrame>(at.frame())) continue;
      mark_as_interrupted(at.frame().fields()[0]);
      machine_.caught_interruption = exception_;
      return;
    }
  }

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
    if (exception_ == failure(Failure::Cause::heap_exhausted)) return;
    const detail::KeepAlive keep{machine_.registers_, {&exception_, 1}};
    try {
      machine_.core_.collect_if_past_trigger();
    } catch (const std::bad_alloc&) {
      // The frames must be dropped all the same.
    }
  }

  /// For when the frames on top are waiting for nothing that the exception has destroyed.
  void resume_later() {
    timing_ = Timing::asynchronous;
    freeze();
  }

  /// Moves the frames that thunks need to a stack of their own. Nothing is allocated in the heap,
  /// which may be full, and at most one segment's frames are copied.
  void freeze() {
    StackCore& stack = machine_.stack();
    FramePosition last;
    for (FramePosition at = stack.top();
         !is_any_of<StopFrame, BottomFrame>(at.frame()) && !is_handler(at.frame()); at.advance()) {
      if (is_any_of<UpdateFrame>(at.frame())) last = at;
    }
    if (!last) return;

    StackSpace& space = machine_.heap_.stacks;
    const Ceiling ceiling = max_capacity();
    const std::scoped_lock lock{machine_.heap_.mutex};
    StackCore* frozen = space.create(ceiling);
    if (frozen == nullptr) return;
    if (frozen->make_room(stack.bytes_to_copy(last), ceiling) == 0) return space.destroy(*frozen);
    // First, since the move wakes those who wait for these thunks, and they look at the owner.
    frozen->freeze();
    frozen->take_frames(stack, last);
    space.adopt(*frozen, true);
  }

  Machine& machine_;
  Timing timing_;
  Value exception_;
  std::optional<std::exception_ptr> native_;
  bool is_catchable_;
  bool is_raised_again_ = false;
  /// Made when it is first needed. Nothing collects once it has been.
  std::optional<Value> raiser_;
};

Step Machine::raise(Value exception, Timing timing) {
  Unwinder unwinder{*this, timing, exception};
  const Step step = unwinder.run();
  if (step.code == nullptr) run_->has_raised = unwinder.timing();
  return step;
}

void Machine::abandon_stacks() noexcept {
  for_each_in_use([&](StackCore& stack, Code* /*code*/) {
    for (FramePosition at = stack.top(); at; at.advance()) {
      if (is_any_of<detail::RestartFrame>(at.frame())) restart_thunk(at.frame());
      if (!is_any_of<UpdateFrame>(at.frame())) continue;
      abandon_thunk(mutator_, at.frame());
      Closure::create(at.address, info_of<ReenterFrame>());
    }
  });
  // The native calls will never return, so each stack that one of them began on is finished too.
  for (; run_ != nullptr; run_ = run_->outer) {
    if (current_ != &home()) finish_stack();
  }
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
  // The unwinding of a cancelled thread is no C++ exception, so it is null here.
  const Timing timing =
      thrown == interruption_ || thrown == nullptr ? Timing::asynchronous : Timing::synchronous;
  // The thunks are seen to inside each clause, as a cancelled thread must not leave one.
  const auto go_on_with = [&](Step step) {
    if (step.code == nullptr && !has_a_pending_exception()) throw;
    return step;
  };
  try {
    throw;
  } catch (const std::bad_alloc&) {
    // Whoever ran short, the thunks are not to blame.
    return go_on_with(raise(failure(Failure::Cause::heap_exhausted), Timing::asynchronous));
  } catch (const FinalizerMustWait&) {
    return go_on_with(Unwinder{*this, Timing::asynchronous, thrown}.run());
  } catch (const Raised& raised) {
    if (!raised.belongs_to(mutator_.heap()))
      return go_on_with(Unwinder{*this, timing, thrown}.run());
    // A plain Raised with a failure's value is a handler raising it again. Restarting that handler
    // would raise the same failure for ever.
    const bool is_the_librarys = is_transient(raised.value()) && typeid(raised) != typeid(Raised);
    return go_on_with(raise(raised.value(), is_the_librarys ? Timing::asynchronous : timing));
  } catch (...) {
    return go_on_with(Unwinder{*this, timing, thrown}.run());
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
