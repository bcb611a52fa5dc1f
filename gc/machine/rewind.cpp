#include "gc/machine/rewind.hpp"

#include <algorithm>
#include <cstring>

#include "closures/registry.hpp"
#include "gc/stacks/frames.hpp"
#include "thunkery/exception.hpp"
#include "thunkery/function.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

/// Returns the new top frame, with `bytes` to fill in there, or 0 if there is no room.
Address push_raw(StackCore& stack, std::size_t bytes, Ceiling ceiling) {
  const Address top = stack.make_room(bytes, ceiling);
  if (top != 0) stack.unwind_to({stack.top().segment, top});
  return top;
}

template <class T>
bool try_push(StackCore& stack, Ceiling ceiling, auto... fields) {
  const Address top = push_raw(stack, detail::FrameAccess<T>::bytes, ceiling);
  if (top != 0) detail::FrameAccess<T>::write(top, fields...);
  return top != 0;
}

/// `update` is the nearest update frame: the thunk's own, or the one that it shares because it was
/// entered in another's tail position.
bool rewind_thunk(StackCore& stack, StepInputs& inputs, FramePosition update, Ceiling ceiling) {
  const Value thunk = inputs.thunk();
  const Value updated = read_frame<UpdateFrame>(update.frame()).thunk;
  const Value& state = detail::thunk_state(thunk.bits());
  if (updated != thunk && detail::load_acquire(state) != updated) return false;
  stack.unwind_to(update);
  if (updated != thunk && !try_push<ReenterFrame>(stack, ceiling, thunk)) return false;

  thunk.closure()->for_each_slot([&](Value& field) {
    if (&field != &state) field = inputs.copy_of(field);
  });
  detail::remember_fields(*thunk.closure());
  updated == thunk ? restart_thunk(update.frame())
                   : detail::store_release(state, detail::unevaluated);
  return true;
}

/// The manual has the code of a frame or a function pop a frame before all else. If its inputs show
/// none, it may have been emitted by a back end that does not record its pops.
bool must_have_popped(Code* code) {
  // The library's own may allocate first.
  if (code == info_of<detail::Arguments>().entry()) return false;
  const auto tables = registered_tables().members();
  return std::any_of(tables.begin(), tables.end(), [&](const auto& table) {
    const Info info{static_cast<Word>(table.first)};
    return info.entry() == code && (info->kind == Kind::frame || info->kind == Kind::function);
  });
}

bool rewind_to_base(StackCore& stack, const StepInputs& inputs, FramePosition base,
                    Ceiling ceiling) {
  const Step step{detail::from_c(inputs.code), inputs.value};
  if (inputs.frame_bytes() == 0 && must_have_popped(step.code)) return false;
  stack.unwind_to(base);
  if (inputs.frame_bytes() != 0) {
    const Address top = push_raw(stack, inputs.frame_bytes(), ceiling);
    if (top == 0) return false;
    std::memcpy(pointer_to<void>(top), &inputs.frame(), inputs.frame_bytes());
  }
  return set_step_aside(stack, step, ceiling);
}

}  // namespace

bool set_step_aside(StackCore& stack, Step step, Ceiling ceiling) {
  return try_push<RetryFrame>(stack, ceiling, step.code, step.value);
}

bool rewind_step(StackCore& stack, StepInputs& inputs, Ceiling ceiling, bool is_catchable) try {
  if (needs_no_value(stack.uncover())) return true;
  if (!inputs.are_complete()) return false;
  for (FramePosition at = stack.top();; at.advance()) {
    const Closure& frame = at.frame();
    if (inputs.are_of_a_thunk()) {
      if (is_any_of<UpdateFrame>(frame)) return rewind_thunk(stack, inputs, at, ceiling);
    } else if (at.address == inputs.base()) {
      return rewind_to_base(stack, inputs, at, ceiling);
    }
    if (is_any_of<UpdateFrame, detail::RestartFrame, StopFrame, BottomFrame>(frame) ||
        (is_catchable && is_any_of<detail::TryFrame>(frame))) {
      return false;
    }
  }
} catch (const std::bad_alloc&) {
  return false;
}

void restart_thunk(const Closure& frame) {
  thk_update(frame.fields()[0], detail::unevaluated);
  Closure::create(address_of(&frame), info_of<ReenterFrame>());
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
