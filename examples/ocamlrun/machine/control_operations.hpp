// The operations that jump: branches, functions, exceptions and primitives.
#pragma once

#include <span>

#include "machine/registers.hpp"
#include "primitives/primitives.hpp"

namespace ocamlrun {

/// Pushes a function for each of `entries`, which are jumps from `origin`. They capture the values
/// that lie under the saved registers.
[[gnu::noinline]] void make_recursive_functions(Runtime& runtime, const Slot* origin,
                                                std::span<const Slot> entries,
                                                std::size_t captured);

[[noreturn, gnu::cold]] void throw_missing_primitive(const Program& program, std::size_t number);

}  // namespace ocamlrun

namespace ocamlrun::op {

// Branches.

OCAMLRUN_INLINE inline Flow jump_if(bool condition, Registers& r) {
  if (!condition) return Flow::next;
  r.pc = r.target();
  return Flow::jumped;
}

struct Jump : Operation<> {
  OCAMLRUN_INLINE static Flow step(Registers& r) { return jump_if(true, r); }
};

template <bool Truth>
struct JumpIf : Operation<> {
  OCAMLRUN_INLINE static Flow step(Registers& r) {
    return jump_if((r.accu.bits() != boolean(false).bits()) == Truth, r);
  }
};

/// The second slot is the left side of the test.
template <class Test>
struct JumpIfConstant : Operation<2> {
  OCAMLRUN_INLINE static Flow step(Registers& r) {
    return jump_if(Test::holds(r.pc[1].whole<Value>(), r.accu), r);
  }
};

/// Is followed by a jump for each constant constructor, of which the operand is the number, and
/// then one for each tag.
struct Switch : Operation<> {
  OCAMLRUN_INLINE static Flow step(Registers& r) {
    const std::size_t choice = r.accu.is_immediate()
                                   ? as_index(r.accu)
                                   : r.index() + static_cast<std::size_t>(tag_of(r.accu));
    r.pc = r.target(1 + choice);
    return Flow::jumped;
  }
};

/// In every loop, as a check is in every call.
struct Poll : Operation<> {
  OCAMLRUN_INLINE static Flow step(auto& r) { return r.check() ? Flow::next : Flow::needs_care; }
};

// Calls. The function is in the accumulator, and the first argument is on top of the stack.

/// Comes before the arguments of a CallWithFrame.
struct PushFrame : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.push_frame(r.target()); }
};

struct CallWithFrame : Operation<> {
  OCAMLRUN_INLINE static Flow step(auto& r) {
    if (!r.check()) return Flow::needs_care;
    r.extra_arguments = Value::integer(r.operand() - 1);
    r.enter();
    return Flow::jumped;
  }
};

/// Slips the frame in under the arguments.
template <std::size_t Count>
struct Call : Operation<> {
  OCAMLRUN_INLINE static Flow step(auto& r) {
    if (!r.check()) return Flow::needs_care;
    const Value* arguments = r.sp;
    constexpr std::size_t frame_words = 3;
    for (std::size_t i = 0; i < Count; ++i) (r.sp - frame_words)[i] = arguments[i];
    r.sp += Count;
    r.push_frame(r.pc + slots);
    r.sp -= Count;
    r.extra_arguments = Value::integer(Count - 1);
    r.enter();
    return Flow::jumped;
  }
};

/// The arguments replace the caller's values, of which the operand is the number. With a `Count`
/// of 0, the second slot says how many arguments there are.
template <std::size_t Count>
struct TailCall : Operation<Count != 0 ? 1 : 2> {
  OCAMLRUN_INLINE static Flow step(auto& r) {
    if (!r.check()) return Flow::needs_care;
    const std::size_t count = Count != 0 ? Count : r.index(1);
    const Value* arguments = r.sp;
    r.sp += r.index();
    for (std::size_t i = count; i-- > 0;) r.sp[i] = arguments[i];
    r.extra_arguments = offset_by(r.extra_arguments, static_cast<Int>(count) - 1);
    r.enter();
    return Flow::jumped;
  }
};

/// Pops the operand's number of values. If arguments are left over, the result is applied to them.
struct Return : Operation<> {
  OCAMLRUN_INLINE static Flow step(Registers& r) {
    r.sp += r.index();
    if (r.extra_arguments.bits() == Value::integer(0).bits()) [[likely]] {
      r.return_to_frame();
    } else {
      r.extra_arguments = offset_by(r.extra_arguments, -1);
      r.enter();
    }
    return Flow::jumped;
  }
};

// A partial application is a function whose code is the Resume just before a TakeArguments:
//
//   | code | the function | arguments ...

/// Starts a function of several arguments: the operand, and one more.
struct TakeArguments : Operation<> {
  OCAMLRUN_INLINE static Flow step(FastPace& r) {
    const Value left = offset_by(r.extra_arguments, -r.operand());
    if (static_cast<Int>(left.bits()) < 0) [[unlikely]] {
      return Flow::needs_care;
    }
    r.extra_arguments = left;
    return Flow::next;
  }

  OCAMLRUN_INLINE static Flow step(CarefulPace& r) {
    const std::size_t size = 3 + as_index(r.extra_arguments);
    const thunkery::Blank partial = *r.allocate(block_table(BlockTag::function, size), size);
    partial.fields[0] = disguise(r.pc - 1);
    partial.fields[1] = r.env;
    for (std::size_t i = 2; i < size; ++i) partial.fields[i] = r.pop();
    r.accu = value_of(partial);
    r.return_to_frame();
    return Flow::jumped;
  }
};

struct Resume : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    const std::span<const Value> partial = fields_of(r.env);
    for (std::size_t i = partial.size(); i-- > 2;) r.push(partial[i]);
    r.extra_arguments = offset_by(r.extra_arguments, std::ssize(partial) - 2);
    r.env = partial[1];
  }
};

// Making functions.

/// Pops what the function captures. The table is in the second slot.
struct MakeFunction : Operation<2> {
  OCAMLRUN_INLINE static Flow step(auto& r) {
    const Info info = r.pc[1].template whole<Info>();
    const std::size_t size = info->payload_words;
    const auto blank = r.allocate(info, size);
    if (!blank) return Flow::needs_care;
    blank->fields[0] = disguise(r.target());
    for (std::size_t i = 1; i < size; ++i) blank->fields[i] = r.pop();
    r.accu = value_of(*blank);
    return Flow::next;
  }
};

/// The operand is the number of functions, and the second slot that of the values that they
/// capture. A slot for the entry of each function follows.
struct MakeRecursiveFunctions : Operation<2> {
  OCAMLRUN_INLINE static Flow step(Registers& r) {
    const std::size_t count = r.index();
    const std::size_t captured = r.index(1);
    r.save();
    make_recursive_functions(r.runtime, r.pc, {r.pc + slots, count}, captured);
    r.restore();
    const Value* functions = r.runtime.stack.top;
    r.sp += captured;
    for (std::size_t i = count; i-- > 0;) r.push(functions[i]);
    r.accu = r.sp[count - 1];
    r.pc += slots + count;
    return Flow::jumped;
  }
};

// Exceptions.

struct PushHandler : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    r.push_frame(r.target());
    r.push(disguise(r.runtime.stack.trap));
    r.runtime.stack.trap = r.sp;
  }
};

/// Checks first, so that a signal that came in the body of a `try` raises inside it.
struct PopHandler : Operation<> {
  OCAMLRUN_INLINE static Flow step(auto& r) {
    if (!r.check()) return Flow::needs_care;
    r.runtime.stack.trap = reveal<Value>(r.sp[0]);
    r.sp += 4;
    return Flow::next;
  }
};

struct Raise : Operation<> {
  OCAMLRUN_INLINE static Flow step(Registers& r) {
    r.sp = r.runtime.stack.trap;
    r.runtime.stack.trap = reveal<Value>(r.pop());
    r.return_to_frame();
    return Flow::jumped;
  }
};

// Leaving the bytecode.

/// The operand is the number of arguments, and the second slot the primitive's code.
struct CallPrimitive : Operation<2> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    r.save();
    const Value result = r.pc[1].whole<PrimitiveCode*>()(r.runtime, r.sp - 1);
    r.restore();
    r.accu = result;
    r.sp += r.index() - 1;
  }
};

struct MissingPrimitive : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    throw_missing_primitive(r.runtime.program, r.index());
  }
};

/// Leaves the accumulator on top of the stack.
struct Stop : Operation<> {
  OCAMLRUN_INLINE static Flow step(Registers& r) {
    r.push(r.accu);
    r.runtime.stack.top = r.sp;
    return Flow::stopped;
  }
};

}  // namespace ocamlrun::op
