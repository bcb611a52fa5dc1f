// The registers of the bytecode machine. They are the six arguments of every handler, so they stay
// in the processor's registers, where the collector cannot see them.
//
// An operation therefore runs at one of two paces. At the fast one it never reaches a safe point:
// if it would have to, it gives up before it has changed anything. It is then run again carefully,
// with the registers saved on the stack around each safe point.
#pragma once

#include <cstddef>
#include <optional>

#include "errors.hpp"
#include "machine/program.hpp"
#include "runtime.hpp"

/// An operation must dissolve into its handler: a call that saw the address of the registers would
/// put them in memory, and stop the handler from ending in a jump.
#define OCAMLRUN_INLINE [[gnu::always_inline]]

namespace ocamlrun {

/// Adds to an integer without untagging it.
OCAMLRUN_INLINE constexpr Value offset_by(Value n, Int offset) {
  return Value::from_bits(n.bits() + 2 * static_cast<Word>(offset));
}

struct Registers {
  Runtime& runtime;
  Slot* pc;
  Value* sp;
  Value accu;
  /// The function that is running.
  Value env;
  /// How many arguments wait on the stack, beyond those that the function has taken.
  Value extra_arguments;

  [[nodiscard]] OCAMLRUN_INLINE Int operand(std::size_t slot = 0) const { return pc[slot].operand; }
  [[nodiscard]] OCAMLRUN_INLINE std::size_t index(std::size_t slot = 0) const {
    return static_cast<std::uint32_t>(pc[slot].operand);
  }
  [[nodiscard]] OCAMLRUN_INLINE Slot* target(std::size_t slot = 0) const {
    return pc + operand(slot);
  }

  OCAMLRUN_INLINE void push(Value value) { *--sp = value; }
  OCAMLRUN_INLINE Value pop() { return *sp++; }

  /// The three words of a call. A handler's frame is the same, under the previous `trap`.
  OCAMLRUN_INLINE void push_frame(const Slot* return_address) {
    push(extra_arguments);
    push(env);
    push(disguise(return_address));
  }
  OCAMLRUN_INLINE void return_to_frame() {
    pc = reveal<Slot>(pop());
    env = pop();
    extra_arguments = pop();
  }

  /// Jumps to the function in the accumulator.
  OCAMLRUN_INLINE void enter() {
    env = accu;
    pc = reveal<Slot>(field_at(accu, 0));
  }

  /// Makes roots of both registers that can point into the heap. The accumulator goes next to the
  /// stack's own values, so that a primitive finds its arguments in a row.
  OCAMLRUN_INLINE void save() const {
    sp[-1] = accu;
    sp[-2] = env;
    runtime.stack.top = sp - 2;
  }
  OCAMLRUN_INLINE void restore() {
    accu = sp[-1];
    env = sp[-2];
  }
};

struct FastPace : Registers {
  [[nodiscard]] OCAMLRUN_INLINE std::optional<thunkery::Blank> allocate(Info info,
                                                                        std::size_t size) const {
    return try_make_blank(runtime.mutator, info, size);
  }

  /// Whether there is stack to go on with, and nothing has asked to interrupt.
  [[nodiscard]] OCAMLRUN_INLINE bool check() const {
    return !runtime.stack.overflows(sp) && !is_poll_due(runtime.mutator);
  }
};

/// The same two, which here succeed or throw.
struct CarefulPace : Registers {
  [[nodiscard]] OCAMLRUN_INLINE std::optional<thunkery::Blank> allocate(Info info,
                                                                        std::size_t size) {
    save();
    const thunkery::Blank blank = make_blank(runtime.mutator, info, size);
    restore();
    return blank;
  }

  [[nodiscard]] OCAMLRUN_INLINE bool check() {
    if (runtime.stack.overflows(sp)) throw_predefined(Predefined::stack_overflow);
    save();
    runtime.serve_interrupts();
    restore();
    return true;
  }
};

/// How an operation ended. One that can only go on to the next returns nothing.
enum class Flow : std::uint8_t {
  next,
  jumped,
  needs_care,
  stopped,
};

/// The base of an operation, which has `step(registers)`. `Slots` is how many it takes.
template <std::size_t Slots = 1>
struct Operation {
  static constexpr std::size_t slots = Slots;
};

}  // namespace ocamlrun
