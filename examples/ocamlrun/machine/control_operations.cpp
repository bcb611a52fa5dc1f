#include "machine/control_operations.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>

namespace ocamlrun {

// OCaml makes one block of the group, and points into it. Here each function is a closure of its
// own, which reaches the others as it does what it captures:
//
//   | code | every function of the group ... | captured values ...
void make_recursive_functions(Runtime& runtime, const Slot* origin, std::span<const Slot> entries,
                              std::size_t captured) {
  ValueStack& stack = runtime.stack;
  const std::size_t count = entries.size();
  const std::size_t size = 1 + count + captured;
  const Value* values = stack.top + 2;
  stack.require_room(count);

  for (const Slot& entry : entries) {
    const thunkery::Blank blank =
        make_blank(runtime.mutator, block_table(BlockTag::function, size), size);
    blank.fields[0] = disguise(origin + entry.operand);
    std::copy_n(values, captured, std::fill_n(blank.fields + 1, count, unit));
    *--stack.top = value_of(blank);
  }
  // Making the last may have promoted the first, so these stores need the barrier.
  for (const Value function : std::span{stack.top, count}) {
    for (std::size_t i = 0; i < count; ++i) {
      set_field(runtime.mutator, function, 1 + i, stack.top[count - 1 - i]);
    }
  }
}

void throw_missing_primitive(const Program& program, std::size_t number) {
  throw FatalError{absl::StrFormat("the program called the primitive %s, which this runtime lacks",
                                   program.primitive_names[number])};
}

}  // namespace ocamlrun
