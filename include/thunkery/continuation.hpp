// Stacks as closures: one-shot continuations, coroutines and green threads.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "thunkery/trampoline.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// A stack of frames. A suspended one is a continuation, and is collected when unreachable.
struct Stack : detail::OfKind<Kind::stack> {
  /// For the library's own use. Null once it has finished.
  gc::StackCore* core;
  /// These keep it out of the sizes that the collector copies without looking at the kind.
  Word padding_1;
  Word padding_2;
  Word padding_3;
};

enum class StackStatus : std::uint8_t {
  suspended,
  running,
  /// It returned, raised an exception that it did not catch, or was dropped.
  finished,
};

StackStatus status(Ref<Stack> stack);

namespace detail {

enum class Switch : std::uint8_t { await_value, raise, yield };

/// Returning to it switches to its target. An immediate stands for the stack of the current run().
struct SwitchFrame : Frame {
  Ref<Stack> target;
  Switch how;
  static Code entry;
};

Ref<Stack> new_stack(Mutator& mutator, std::span<Value> function);
Ref<Stack> running_stack(Mutator& mutator, std::span<Value> nothing);
Value resume_stack(Mutator& mutator, std::span<Value> stack_and_value);
[[noreturn, gnu::cold]] void throw_no_stack();

// The switch is a step of its own, so that the caller's roots end on the stack that they began on.
[[gnu::always_inline]] inline Step switch_step(auto& site, Ref<Stack> target, Value value,
                                               Switch how) {
  using Access = FrameAccess<SwitchFrame>;
  const Address top = claim_frame(safe_point(site), Access::bytes, target, value);
  Access::write(top, target, how);
  return {info_of<SwitchFrame>().entry(), value};
}

}  // namespace detail

/// A suspended stack that will apply `function` to the value that it is first resumed with. Its
/// result, or an exception that it does not catch, goes where suspend() would send it.
Ref<Stack> make_stack(Site auto&& site, Value function) {
  return detail::call_keeping<detail::new_stack>(site, std::array{function});
}

/// The stack that is running. A safe point.
Ref<Stack> current_stack(Site auto&& site) {
  return detail::call_keeping<detail::running_stack>(site, std::array<Value, 0>{});
}

// The steps below suspend the running stack. Making one is a safe point. The step throws
// std::logic_error if its target is not suspended, or is waiting inside a native call other than
// the innermost run(), force(), apply() or resume().

/// The step that returns `value` to the top frame of `target`.
[[gnu::always_inline]] inline Step switch_to(Site auto&& site, Ref<Stack> target, Value value) {
  if (!target) detail::throw_no_stack();
  return detail::switch_step(site, target, value, detail::Switch::await_value);
}

/// The step that returns `value` to the stack on which the innermost native call began.
[[gnu::always_inline]] inline Step suspend(Site auto&& site, Value value) {
  return detail::switch_step(site, {}, value, detail::Switch::await_value);
}

/// These two are switch_to() and suspend() for a stack that needs no value in return. Its top frame
/// is given the immediate 0, and its thunks can go on even if it is never resumed.
[[gnu::always_inline]] inline Step yield_to(Site auto&& site, Ref<Stack> target, Value value) {
  if (!target) detail::throw_no_stack();
  return detail::switch_step(site, target, value, detail::Switch::yield);
}
[[gnu::always_inline]] inline Step yield(Site auto&& site, Value value) {
  return detail::switch_step(site, {}, value, detail::Switch::yield);
}

/// The step that raises `exception` in `target`, asynchronously.
[[gnu::always_inline]] inline Step raise_in(Site auto&& site, Ref<Stack> target, Value exception) {
  if (!target) detail::throw_no_stack();
  return detail::switch_step(site, target, exception, detail::Switch::raise);
}

/// From hand-written code: runs `stack` until it suspends or finishes, and gives the value.
Value resume(Site auto&& site, Ref<Stack> stack, Value value) {
  return detail::call_keeping<detail::resume_stack>(site, std::array<Value, 2>{stack, value});
}

/// Finishes a suspended stack without running it, as a collection does when it is unreachable.
/// A thunk that it was evaluating goes on when forced. If the stack was waiting for a value, that
/// thunk finds AbandonedError raised in place of the value.
void drop(Mutator& mutator, Ref<Stack> stack);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
