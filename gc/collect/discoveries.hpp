// Where the tracing loop leaves what it cannot deal with by copying or marking.
#pragma once

#include "closures/shape.hpp"
#include "gc/collect/ephemeron_tracing.hpp"
#include "gc/collect/stack_tracing.hpp"
#include "gc/collect/static_tracing.hpp"
#include "thunkery/continuation.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

// The fast loop asks about no closure that has a small shape.
static_assert(!has_small_shape(detail::description<Stack>) &&
              !has_small_shape(detail::description<Ephemeron>));

struct Discoveries {
  [[nodiscard]] bool wants(Kind kind) const {
    return kind >= Kind::function && (kind >= Kind::ephemeron || statics.is_active());
  }

  /// For a survivor, in its final place.
  [[gnu::noinline]] void note(const Closure& closure) {
    const Kind kind = closure.info()->kind;
    // The code of a thunk that has started is in its frames, if any is left.
    if (is_thunk(kind) && !detail::is_unevaluated(detail::thunk_state(address_of(&closure))))
      return;
    if (has_code(kind)) return statics.note_table(closure.info());
    if (kind == Kind::ephemeron) return ephemerons.note(closure);
    if (StackCore* stack = detail::payload_of<Stack>(address_of(&closure)).core) {
      stack->closure = closure.value();
      stacks.reach(*stack);
    }
  }

  StackTracing stacks;
  StaticTracing statics;
  EphemeronTracing ephemerons;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
