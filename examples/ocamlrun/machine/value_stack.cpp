#include "machine/value_stack.hpp"

#include <algorithm>

#include "errors.hpp"

namespace ocamlrun {
namespace {

/// Only calls check the limit. ocamlc makes a function that pushes over 256 words check for
/// itself, so this is ample, with a runtime call's own frames on top.
constexpr std::size_t words_past_limit = 4096;
/// Gc.set may raise the limit, and the stack cannot move. Addresses cost nothing until touched.
constexpr std::size_t least_reserved_words = std::size_t{1} << 27U;
/// A stack that stays this shallow is not worth a huge page.
constexpr std::size_t shallow_words = std::size_t{1} << 17U;

}  // namespace

ValueStack::ValueStack(thunkery::Heap& heap, std::size_t limit_words)
    : memory_{std::clamp(limit_words, least_reserved_words, max_block_size) + words_past_limit,
              shallow_words},
      roots_{heap, "the OCaml stack", [this](thunkery::RootVisitor& visit) {
               visit({top, bottom()});
             }} {
  top = bottom();
  set_limit_words(limit_words);
}

void ValueStack::require_room(std::size_t words) const {
  if (used_words() + words > limit_words()) throw_predefined(Predefined::stack_overflow);
}

void ValueStack::set_limit_words(std::size_t words) {
  limit_ = bottom() - std::min(words, memory_.size() - words_past_limit);
}

}  // namespace ocamlrun
