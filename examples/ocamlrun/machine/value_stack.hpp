// The stack of the bytecode machine. It grows down and never moves, and every word of it from
// `top` up is a value and a root.
#pragma once

#include <cstddef>

#include "machine/pages.hpp"
#include "values/blocks.hpp"

namespace ocamlrun {

class ValueStack {
 public:
  /// Throws FatalError if the system has no room for `limit_words`.
  ValueStack(thunkery::Heap& heap, std::size_t limit_words);

  /// Whether a top of `sp` is past the limit. There is room past it for what one function pushes.
  [[nodiscard]] bool overflows(const Value* sp) const { return sp < limit_; }
  /// Throws Stack_overflow unless `words` more fit under the limit.
  void require_room(std::size_t words) const;

  [[nodiscard]] std::size_t used_words() const { return words_above(top); }
  [[nodiscard]] std::size_t limit_words() const { return words_above(limit_); }
  /// As far as the addresses that were reserved allow.
  void set_limit_words(std::size_t words);

  /// Current only at safe points. In between, the interpreter has it in a register.
  Value* top;
  /// The frame of the innermost handler.
  Value* trap = nullptr;

 private:
  [[nodiscard]] Value* bottom() const { return memory_.data() + memory_.size(); }
  [[nodiscard]] std::size_t words_above(const Value* address) const {
    return static_cast<std::size_t>(bottom() - address);
  }

  Value* limit_ = nullptr;
  Pages<Value> memory_;
  thunkery::ExternalRoots roots_;
};

}  // namespace ocamlrun
