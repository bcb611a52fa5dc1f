// The operations that move, build and take apart values.
#pragma once

#include "machine/registers.hpp"
#include "values/raw.hpp"

namespace ocamlrun::op {

// Loading the accumulator.

struct Local : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = r.sp[r.index()]; }
};

struct Captured : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = field_at(r.env, r.index()); }
};

struct Self : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = r.env; }
};

struct Constant : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = Value::integer(r.operand()); }
};

struct Global : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = r.runtime.globals[r.index()]; }
};

struct Static : Operation<2> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = r.pc[1].whole<Value>(); }
};

/// Saves the accumulator, then loads it.
template <class Load>
struct Pushing : Operation<Load::slots> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    r.push(r.accu);
    Load::step(r);
  }
};

// The stack and the globals.

struct Push : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.push(r.accu); }
};

struct Pop : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.sp += r.index(); }
};

/// The stack is read at every collection, so it needs no barrier.
struct SetLocal : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    r.sp[r.index()] = r.accu;
    r.accu = unit;
  }
};

struct SetGlobal : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    store(r.runtime.mutator, r.runtime.global_array, r.index(), r.accu);
    r.accu = unit;
  }
};

// Blocks. The first operand of each is in the accumulator, and the others are on the stack.

/// With a `Size` of 0, the size is the operand. The table is in the second slot.
template <std::size_t Size>
struct MakeBlock : Operation<2> {
  OCAMLRUN_INLINE static Flow step(auto& r) {
    const std::size_t size = Size != 0 ? Size : r.index();
    const auto blank = r.allocate(r.pc[1].template whole<Info>(), size);
    if (!blank) return Flow::needs_care;
    blank->fields[0] = r.accu;
    for (std::size_t i = 1; i < size; ++i) blank->fields[i] = r.pop();
    r.accu = value_of(*blank);
    return Flow::next;
  }
};

struct Field : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = field_at(r.accu, r.index()); }
};

struct SetField : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    store_slot(r.runtime.mutator, r.accu, field_at(r.accu, r.index()), r.pop());
    r.accu = unit;
  }
};

/// Adds the operand to an `int ref`.
struct Increment : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    const Value& content = field_at(r.accu, 0);
    store_slot(r.runtime.mutator, r.accu, content, offset_by(content, r.operand()));
    r.accu = unit;
  }
};

// Arrays and strings.

enum class Bounds : bool { unchecked, checked };

template <Bounds Mode, class T>
OCAMLRUN_INLINE inline T& element(std::span<T> elements, Value index) {
  if constexpr (Mode == Bounds::checked) check_bounds(as_index(index), elements.size());
  return elements.data()[as_index(index)];
}

struct Length : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = integer(size_of(r.accu)); }
};

template <Bounds Mode>
struct Element : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    r.accu = element<Mode>(fields_of(r.accu), r.pop());
  }
};

template <Bounds Mode>
struct SetElement : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    const Value& slot = element<Mode>(fields_of(r.accu), r.pop());
    store_slot(r.runtime.mutator, r.accu, slot, r.pop());
    r.accu = unit;
  }
};

struct StringLength : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = integer(bytes_of(r.accu).size()); }
};

template <Bounds Mode>
struct Character : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    r.accu = integer(static_cast<std::uint8_t>(element<Mode>(bytes_of(r.accu), r.pop())));
  }
};

template <Bounds Mode>
struct SetCharacter : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    char& character = element<Mode>(bytes_of(r.accu), r.pop());
    character = static_cast<char>(r.pop().as_integer());
    r.accu = unit;
  }
};

// Records of floats.

struct MakeRealRecord : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    r.save();
    const Value record = make_blank_reals(r.runtime.mutator, r.index());
    r.restore();
    r.push(r.accu);
    for (double& real : reals_of(record)) real = unbox<double>(r.pop());
    r.accu = record;
  }
};

struct RealField : Operation<> {
  OCAMLRUN_INLINE static Flow step(auto& r) {
    const auto blank = r.allocate(Box<double>::table, 1);
    if (!blank) return Flow::needs_care;
    r.accu = fill_box(*blank, reals_of(r.accu)[r.index()]);
    return Flow::next;
  }
};

struct SetRealField : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    reals_of(r.accu)[r.index()] = unbox<double>(r.pop());
    r.accu = unit;
  }
};

// Objects. The first field of one is its table of methods.

/// By position, of the object on top of the stack.
struct Method : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) {
    r.accu = fields_of(field_at(r.sp[0], 0))[as_index(r.accu)];
  }
};

struct PublicMethod : Operation<> {
  OCAMLRUN_INLINE static void step(Registers& r) { r.accu = find_public_method(r.sp[0], r.accu); }
};

}  // namespace ocamlrun::op
