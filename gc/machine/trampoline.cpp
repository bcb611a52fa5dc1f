// The loop that takes steps, and the stack that it takes them on.
#include <stdexcept>
#include <utility>

#include "closures/static_references.hpp"
#include "gc/machine/exceptions.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"
#include "gc/threads/native_stack.hpp"
#include "thunkery/c_boundary.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace gc {
namespace {

StackCore& create_first_stack(HeapCore& heap) {
  prepare_failures();
  // A collection cannot fail, so it must not be the first to ask for these.
  static_references();
  // It may come from the reserve, but not from the part that keeps thunks resumable.
  StackCore* stack = heap.stacks.create_first(heap.sizing.handler_limit());
  if (stack == nullptr) heap.throw_exhausted(block_size, false);
  // It is a root of every collection, so it belongs in no list.
  stack->is_listed_dirty = true;
  return *stack;
}

}  // namespace

Machine::Machine(Mutator& mutator, MutatorCore& core, HeapCore& heap)
    : mutator_{mutator},
      core_{core},
      registers_{mutator.registers()},
      heap_{heap},
      first_{create_first_stack(heap)},
      current_{&first_} {
  registers_.inputs = &unused_inputs_;
  first_.start_running(registers_, core_.id());
}

Machine::~Machine() {
  if (run_ != nullptr) abandon_stacks();
  first_.stop_running(false);
  first_.finish();
  heap_.stacks.retire_first(first_);
}

[[gnu::always_inline]] inline Machine::Run::Run(Machine& its_machine)
    : machine{its_machine},
      outer{machine.run_},
      home{*machine.current_},
      top_before{pointer_to<StackSegment>(machine.registers_.segment), machine.registers_.sp} {
  if (outer != nullptr) {
    depth = outer->depth + 1;
    // The outer step will not end soon after all.
    if (outer->pending != nullptr) throw_pending(*outer);
    if (native_stack_is_nearly_full()) throw StackOverflow{machine.mutator_};
  }
  Address top = top_before.address - word_size;
  if (top < machine.registers_.stack_limit) top = machine.core_.grow_stack(word_size);
  machine.registers_.sp = address_of(Closure::create(top, info_of<StopFrame>()));
  ++home.native_runs;
  machine.run_ = this;
  machine.registers_.inputs = &inputs;
}

[[gnu::always_inline]] inline Machine::Run::~Run() {
  if (machine.registers_.segment == address_of(top_before.segment)) [[likely]] {
    machine.registers_.sp = top_before.address;
  } else {
    machine.switch_to(home);
    home.unwind_to(top_before);
  }
  if (machine.wants_preemption_) [[unlikely]] {
    machine.registers_.trap.store(UINTPTR_MAX);
    if (outer == nullptr) machine.core_.request(Reason::preemption);
  }
  --home.native_runs;
  machine.run_ = outer;
  machine.registers_.inputs = outer != nullptr ? &outer->inputs : &machine.unused_inputs_;
  if (outer != nullptr) return;
  if (machine.interruption_ != nullptr) machine.interruption_ = nullptr;
  machine.caught_interruption = {};
}

[[gnu::always_inline]] inline Value Machine::run(Step step, Start* start, void* context) {
  Mutator& mutator = mutator_;
  Run run{*this};
  const detail::Callout callout{registers_, &run};
  const thk_kept* const kept = registers_.kept;
  while (true) {
    try {
      if (start != nullptr) step = std::exchange(start, nullptr)(context);
      while (true) {
        while (address_of(step.code) > mutator.registers().trap.load(__ATOMIC_RELAXED)) {
          run.code_before = detail::from_c(std::exchange(run.inputs.code, detail::to_c(step.code)));
          thk_begin_step(&mutator.registers(), step.value);
          step = step.code(mutator, step.value);
        }
        if (step.code == nullptr && step.value.bits() == 0) [[unlikely]] {
          rethrow_last_error();
        }
        if (step.code == nullptr && run.pending == nullptr) break;
        step = serve_trap(step);
      }
      if (is_any_of<StopFrame>(detail::top_frame(mutator))) break;
      throw std::logic_error{"thunkery: entry code returned a step with no code"};
    } catch (...) {
      // C code that the exception has passed through did not end what it was keeping.
      registers_.kept = kept;
      step = recover();
    }
  }
  if (run.has_raised) throw_raised(step.value, *run.has_raised);
  return step.value;
}

void Machine::switch_to(StackCore& target) {
  StepInputs::of(registers_).release();
  std::exchange(current_, &target)->stop_running();
  target.start_running(registers_, core_.id());
}

void Machine::finish_stack() {
  StepInputs::of(registers_).release();
  StackCore& finished = *std::exchange(current_, &home());
  finished.stop_running(false);
  current_->start_running(registers_, core_.id());
  finished.finish();
}

void Machine::set_shared(bool is_shared) {
  registers_.has_company = is_shared;
  registers_.claims_need_care = is_shared || has_spent_reserve_;
  registers_.update_limit = registers_.claims_need_care ? UINTPTR_MAX : registers_.stack_limit;
}

}  // namespace gc

[[gnu::noinline]] Value detail::run_from(Mutator& mutator, Step (*start)(void* context),
                                         void* context) {
  const LibraryEntry entry{mutator.registers()};
  return mutator.core().machine().run({}, start, context);
}

[[gnu::noinline]] Value detail::force_slowly(Mutator& mutator, std::span<Value> kept, Value value) {
  value = peek(value);
  if (value.is_evaluated()) return value;
  const LibraryEntry entry{mutator.registers()};
  const KeepAlive keep{mutator.registers(), kept};
  return mutator.core().machine().run(enter(value), nullptr, nullptr);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
