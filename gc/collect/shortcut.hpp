// Finding what a pointer with no tag stands for: past indirections, and through selector thunks.
#pragma once

#include <cstdint>
#include <utility>

#include "gc/memory/block_bitmap.hpp"
#include "thunkery/thunk.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// A selector is evaluated when it is first met, before its selectee has been kept alive by it.
/// The result does not depend on copy order, because a selectee that has moved is read in its new
/// place, and either address of the field will do.
///
/// `Look` is called on each pointer before its closure is read.
template <class Look>
class Shortcut {
 public:
  /// `collection` numbers this one among its neighbours.
  Shortcut(std::uint64_t collection, Look look)
      : stamp_{static_cast<std::uint16_t>(collection % UINT16_MAX + 1)}, look_{look} {}

  /// An evaluated value, or a thunk that has to stay. Either may have yet to be traced.
  [[gnu::always_inline]] Value operator()(Value value) {
    value = skip_indirections(value);
    return is_untried_selector(value) ? evaluate(value) : value;
  }

  [[nodiscard]] std::uint64_t selectors_evaluated() const { return evaluated_; }

  [[nodiscard]] bool is_untried_selector(Value value) const {
    return !value.is_evaluated() && value.closure()->info()->kind == Kind::selector &&
           detail::is_unevaluated(detail::thunk_state(value.bits())) &&
           selector(value).tried_in != stamp_ && has(state_of(value.bits()), BlockState::condemned);
  }

 private:
  using Selector = detail::Selector;

  static Selector& selector(Value value) { return detail::payload_of<Selector>(value.bits()); }

  [[gnu::always_inline]] const Closure& read(Value value) {
    look_(value);
    const Closure& closure = *value.closure();
    return closure.is_forwarded() ? *closure.forwarded() : closure;
  }

  [[gnu::always_inline]] Value skip_indirections(Value value) {
    while (!value.is_evaluated()) {
      const Closure& closure = read(value);
      if (!is_thunk(closure.info()->kind)) return closure.value();
      value = detail::thunk_state(address_of(&closure));
      if (!detail::is_indirection(value)) return Value::pointer(&closure, Tag::unknown);
    }
    return value;
  }

  /// A depth-first search whose stack is threaded through the `selectee` of the selectors that
  /// wait. None of them has been traced, so writing to them needs no barrier. Each is tried once,
  /// which bounds the work and ends cycles.
  [[gnu::noinline]] Value evaluate(Value value) {
    Value waiting;
    while (true) {
      if (is_untried_selector(value)) {
        Selector& next = selector(value);
        next.tried_in = stamp_;
        const Value selectee = std::exchange(next.selectee, std::exchange(waiting, value));
        value = skip_indirections(selectee);
        continue;
      }
      if (waiting.is_immediate()) return value;

      Selector& top = selector(waiting);
      if (const Value* field = field_of(value, top.field)) {
        // It goes on waiting, now for the field, so that no chain of indirections is left.
        top.field = Selector::whole;
        value = skip_indirections(*field);
      } else if (top.field == Selector::whole && value != waiting) {
        detail::thunk_state(waiting.bits()) = value;
        waiting = std::exchange(top.selectee, {});
        ++evaluated_;
      } else {
        value = std::exchange(waiting, std::exchange(top.selectee, value));
      }
    }
  }

  /// Null unless `value` is a constructor with such a field.
  const Value* field_of(Value value, std::uint16_t index) {
    if (index == Selector::whole || value.is_immediate() || !value.is_evaluated()) return nullptr;
    const Closure& closure = read(value);
    const bool has_it = closure.info()->kind == Kind::constructor && closure.holds_value(index);
    return has_it ? closure.fields() + index : nullptr;
  }

  std::uint16_t stamp_;
  [[no_unique_address]] Look look_;
  std::uint64_t evaluated_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
