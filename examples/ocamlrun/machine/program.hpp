// Bytecode in the form in which it is run.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "machine/pages.hpp"
#include "values/blocks.hpp"

namespace ocamlrun {

/// An operation takes one slot, and one more for each further operand.
struct alignas(word_size) Slot {
  /// Where the code that runs the operation is, as a distance from link_slot(). So it starts as 0.
  std::int32_t handler = 0;
  /// A jump is counted in slots, from the first of its operation.
  std::int32_t operand = 0;

  /// A further operand may fill its slot.
  template <class T>
  [[nodiscard]] T whole() const {
    // Cast from the slot itself, a function pointer crashes Clang 14's analyzer.
    Word bits = 0;
    std::memcpy(&bits, this, sizeof bits);
    return std::bit_cast<T>(bits);
  }
};

/// The position of an operation in the list `Operations`.
enum class OperationId : std::uint8_t {};

struct Program {
  /// The last operation is a Stop. There may be unused slots after it.
  Pages<Slot> code;
  /// For each slot that starts an operation, which one.
  Pages<OperationId> operations;
  /// By the operand of a MissingPrimitive.
  std::vector<std::string> primitive_names;

  // Places in `code` that the interpreter starts from.
  std::size_t main = 0;
  /// Applies the accumulator to the top of the stack.
  std::size_t callback = 0;
  /// Raises the accumulator.
  std::size_t raise = 0;
};

/// Frames and functions hold addresses outside the heap. With its low bit set, an aligned address
/// is an immediate, so the collector can read every word of both as a value.
[[gnu::always_inline]] inline Value disguise(const void* address) {
  return Value::from_bits(thunkery::address_of(address) + 1);
}

template <class T>
[[gnu::always_inline]] inline T* reveal(Value disguised) {
  return thunkery::pointer_to<T>(disguised.bits() - 1);
}

}  // namespace ocamlrun
