// What the parts of a collection that are not the tracing loop need from it.
#pragma once

#include <optional>

#include "gc/memory/chunk_map.hpp"
#include "gc/stacks/stack_core.hpp"
#include "thunkery/closure.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class Tracing {
 public:
  /// The slot is up to date by the next finish(). Returns whether its closure will be young.
  virtual bool add_root(Value& slot) = 0;
  /// Keeps the stack's dirty marks up to date as well.
  virtual void add_frames(StackCore& stack, StackCore::Scope scope) = 0;
  virtual void add_frame(const Closure& frame) = 0;
  /// Traces all that the roots so far reach through ordinary slots.
  virtual void finish() = 0;

 protected:
  ~Tracing() = default;
};

/// What `value` has become, or nothing if tracing has not reached it. Good until the sweep.
inline std::optional<Value> survivor_of(Value value) {
  if (value.is_immediate()) return value;
  const BlockState state = state_of(value.bits());
  if (!has(state, BlockState::condemned)) return value;
  if (has(state, BlockState::evacuate) && value.closure()->is_forwarded()) {
    return Value::pointer(value.closure()->forwarded(), value.tag());
  }
  const bool marked = has(state, BlockState::mark) && is_occupied(value.address());
  return marked ? std::optional{value} : std::nullopt;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
