// A mutator's control state: which stack is running, and the native calls of the trampoline.
#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include "gc/mutator/handlers.hpp"
#include "gc/stacks/stack_space.hpp"
#include "gc/stacks/step_inputs.hpp"
#include "thunkery/continuation.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Where an exception comes from, which decides what becomes of the thunks under evaluation.
enum class Timing : bool {
  /// From the computation itself, so each thunk raises it again.
  synchronous,
  /// From outside, so each thunk that can be frozen goes on when it is next forced.
  asynchronous,
};

class Machine {
 public:
  using Start = Step(void* context);

  /// Throws HeapExhausted.
  Machine(Mutator& mutator, MutatorCore& core, HeapCore& heap);
  ~Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  [[nodiscard]] StackCore& stack() const { return *current_; }
  [[nodiscard]] StackCore& first_stack() const { return first_; }
  /// The stack on which the innermost native call began. Requires that there is one.
  [[nodiscard]] StackCore& home() const { return run_->home; }

  /// Calls `visit(StackCore&, Code*)` with each stack that is a root, some more than once, and
  /// with the code of each step that has a native frame, or null.
  template <class Visit>
  void for_each_in_use(Visit&& visit) const {
    visit(*current_, nullptr);
    for (const Run* run = run_; run != nullptr; run = run->outer)
      visit(run->home, run->running_code());
  }

  /// Calls `visit(StepInputs&)` with the complete inputs of each running step, innermost first.
  template <class Visit>
  void for_each_step_inputs(Visit&& visit) const {
    for (Run* run = run_; run != nullptr; run = run->outer) {
      if (run->inputs.are_complete()) visit(run->inputs);
    }
  }

  /// The code that gave the step being taken, or that made the native call which began with it.
  /// Null if that was plain C++.
  [[nodiscard]] Code* caller() const {
    if (run_->code_before != nullptr || run_->outer == nullptr) return run_->code_before;
    return run_->outer->running_code();
  }

  // In trampoline.cpp.

  /// Begins with what `start` gives, if that is not null, and otherwise with `step`.
  Value run(Step step, Start* start, void* context);
  /// Requires a stack that has been taken, or is waiting in a call of this thread.
  void switch_to(StackCore& target);
  /// Whether other mutators may force the same thunks.
  void set_shared(bool is_shared);
  [[nodiscard]] bool is_shared() const { return registers_.has_company; }
  /// Finishes the running stack, and goes on with its home.
  void finish_stack();

  // In continuation.cpp.

  /// Throws std::logic_error unless this thread may switch to it now.
  StackCore& take_for_running(Ref<Stack> stack);

  // In asynchronous.cpp.

  /// For the exception being handled, which came from the embedder's handler or finalizer. True if
  /// it will be raised when the step ends, and false if the caller should throw it on.
  bool postpone_interruption();
  /// The same for a HeapExhausted. Gives what `take_from_reserve` does, or 0 in place of false.
  Address postpone_exhaustion(absl::FunctionRef<Address()> take_from_reserve);
  [[nodiscard]] bool has_a_pending_exception() const {
    return run_ != nullptr && run_->pending != nullptr;
  }
  /// At an interruptible check with an exception pending. Throws it if the step's grace is over.
  void count_check();
  /// Before a thunk starts or resumes. Throws HeapExhausted if an earlier step has spent the
  /// reserve that this one might need. A safe point.
  void require_reserve() {
    if (has_spent_reserve_) refill_reserve();
  }
  /// Before a collection. Releases the inputs of the steps that work for no thunk.
  void prepare_step_inputs(std::size_t used_bytes);

  /// The top of the stack when the innermost handler or finalizer interrupted it, if one has.
  FramePosition interrupted_at;

  // In unwind.cpp.

  /// The latest asynchronous exception to be caught under a thunk, until the outermost native call
  /// ends. It is a root.
  Value caught_interruption;

  /// Drops frames down to a handler, and gives the step that runs it. If there is none in this
  /// native call, the step stops the trampoline, which throws.
  Step raise(Value exception, Timing timing);
  /// For a mutator that ends with thunks under evaluation, as at exit() or in the child of a fork.
  void abandon_stacks() noexcept;

  // In preemption.cpp.

  /// Has the poll handler run as soon as there is a continuation to give it.
  void preempt_soon();
  /// In the innermost native call, or in the first if there is none, and in no deeper one. A stack
  /// that was preempted at one depth could not be resumed at a deeper one.
  void allow_preemption_here();
  [[nodiscard]] bool is_in_poll_handler() const { return is_in_poll_handler_; }

  // In blackhole.cpp.

  /// The step for forcing a thunk that is under evaluation.
  Step enter_blackhole(Value thunk);
  void set_wait_handler(std::function<Step(Mutator&, Ref<Stack>)> handler) {
    wait_handler_.set(std::move(handler));
  }
  /// Makes the closure of a stack that has none. A safe point.
  Ref<Stack> closure_of(StackCore& stack);

 private:
  struct Grace {
    std::uint16_t checks;
    std::uint16_t blocks;
  };

  /// One native call of the trampoline.
  struct Run {
    explicit Run(Machine& its_machine);
    ~Run();
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    [[nodiscard]] Code* running_code() const { return detail::from_c(inputs.code); }

    StepInputs inputs;
    Code* code_before = nullptr;
    Machine& machine;
    Run* outer;
    StackCore& home;
    /// 1 for the outermost.
    std::uint32_t depth = 1;
    FramePosition top_before;
    /// An asynchronous exception that waits for the step to end, and the grace that is left to do
    /// that in.
    std::exception_ptr pending;
    Grace grace;
    /// The trampoline was stopped by a raise, and its value is the exception.
    std::optional<Timing> has_raised;
  };

  class Unwinder;

  /// Called with an exception that has escaped a step. Throws it on unless a handler takes it.
  Step recover();
  [[noreturn]] void throw_raised(Value exception, Timing timing);
  void postpone();
  [[noreturn]] static void throw_pending(Run& run) {
    std::rethrow_exception(std::exchange(run.pending, nullptr));
  }
  void refill_reserve();
  void set_has_spent_reserve(bool has_spent);
  [[nodiscard]] bool was_started_before_the_handler(Value thunk) const;
  [[nodiscard]] bool is_in_a_step_of_a_thunk() const;
  Step serve_trap(Step next);
  Step preempt(Step next);

  // A `Value&` is a root.
  Step raise_deadlock(Value& thunk);
  Step thaw(Value& thunk);
  Step wait_for_another_thread(Value& thunk);
  void sleep(std::chrono::milliseconds nap, std::thread::id owner);
  Ref<Stack> suspended_owner_of(Value& thunk);
  [[nodiscard]] bool should_check_that_owner_lives(Value thunk);
  /// Whether it last ran on another thread, which is still attached.
  [[nodiscard]] bool is_elsewhere(const StackCore& stack) const;
  /// Whether what this thread waits for is needed by the thunks of that stack. If not, a ring of
  /// waits through it is no loop: it ends when this thread gives way.
  [[nodiscard]] bool is_computing_on(const StackCore& stack) const {
    return &stack == current_ && !interrupted_at;
  }
  /// The stack that only this thread could run, if the threads' waits lead from this one to such,
  /// and ending them is up to this thread. If it is up to another, that one is woken.
  [[nodiscard]] const StackCore* stack_that_blocks_itself() const;

  Mutator& mutator_;
  MutatorCore& core_;
  detail::Registers& registers_;
  HeapCore& heap_;
  StackCore& first_;
  StackCore* current_;
  Run* run_ = nullptr;
  /// The latest exception from a handler or a finalizer, until it has left the trampoline.
  std::exception_ptr interruption_;
  Handler<Step(Mutator&, Ref<Stack>)> wait_handler_;
  /// What pops write to while there is no native call.
  StepInputs unused_inputs_;
  /// What waiting for suspended stacks has cost since the last check that they are reachable, as
  /// the bytes that could have been traced instead.
  std::uint64_t wait_cost_ = 0;
  bool has_spent_reserve_ = false;
  bool wants_preemption_ = false;
  bool is_in_poll_handler_ = false;
  std::uint32_t preemption_depth_ = 1;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
