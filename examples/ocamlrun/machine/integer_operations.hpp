// Arithmetic and comparison. The left operand is the accumulator, and the right one is popped.
#pragma once

#include <functional>

#include "machine/registers.hpp"

namespace ocamlrun::op {

// An integer n is the word 2n + 1. These work on such words, and wrap around as OCaml does.

constexpr Word add(Word a, Word b) { return a + b - 1; }
constexpr Word subtract(Word a, Word b) { return a - b + 1; }
constexpr Word multiply(Word a, Word b) { return (a - 1) * (b >> 1U) + 1; }
constexpr Word bit_and(Word a, Word b) { return a & b; }
constexpr Word bit_or(Word a, Word b) { return a | b; }
constexpr Word bit_xor(Word a, Word b) { return (a ^ b) | 1U; }

constexpr Word shift_count(Word b) { return (b >> 1U) % 64; }
constexpr Word shift_left(Word a, Word b) { return ((a - 1) << shift_count(b)) + 1; }
constexpr Word shift_right(Word a, Word b) { return a >> shift_count(b) | 1U; }
constexpr Word shift_right_signed(Word a, Word b) {
  return static_cast<Word>(static_cast<Int>(a) >> shift_count(b)) | 1U;
}

template <Word (*Combine)(Word, Word)>
struct Arithmetic : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    r.accu = Value::from_bits(Combine(r.accu.bits(), r.pop().bits()));
  }
};

/// With a bit to spare, no quotient overflows.
template <class Divide>
struct Division : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    const Int divisor = r.pop().as_integer();
    if (divisor == 0) throw_predefined(Predefined::division_by_zero);
    r.accu = Value::integer(Divide{}(r.accu.as_integer(), divisor));
  }
};

using Add = Arithmetic<add>;
using Subtract = Arithmetic<subtract>;
using Multiply = Arithmetic<multiply>;
using Quotient = Division<std::divides<>>;
using Remainder = Division<std::modulus<>>;
using And = Arithmetic<bit_and>;
using Or = Arithmetic<bit_or>;
using Xor = Arithmetic<bit_xor>;
using ShiftLeft = Arithmetic<shift_left>;
using ShiftRight = Arithmetic<shift_right>;
using ShiftRightSigned = Arithmetic<shift_right_signed>;

struct AddOperand : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = offset_by(r.accu, r.operand()); }
};

/// The operand minus the accumulator: negation with 0, and `not` with 1.
struct SubtractFromOperand : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    r.accu = Value::from_bits(subtract(Value::integer(r.operand()).bits(), r.accu.bits()));
  }
};

struct IsInteger : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = boolean(r.accu.is_immediate()); }
};

/// Tagging keeps the order of integers, and by [one-tag] equal pointers have equal bits.
template <class Test, class Number = Int>
struct Relation {
  OCAMLRUN_INLINE static bool holds(Value a, Value b) {
    return Test{}(static_cast<Number>(a.bits()), static_cast<Number>(b.bits()));
  }
};

using Equal = Relation<std::equal_to<>>;
using Unequal = Relation<std::not_equal_to<>>;
using Less = Relation<std::less<>>;
using AtMost = Relation<std::less_equal<>>;
using Greater = Relation<std::greater<>>;
using AtLeast = Relation<std::greater_equal<>>;
using UnsignedLess = Relation<std::less<>, Word>;
using UnsignedAtLeast = Relation<std::greater_equal<>, Word>;

template <class Test>
struct Compare : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = boolean(Test::holds(r.accu, r.pop())); }
};

}  // namespace ocamlrun::op
