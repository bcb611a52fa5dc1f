// The slow paths of entering and updating a thunk, and the entry of a CAF.
#include <cstring>
#include "closures/caf.hpp"
#include "closures/errors.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"
#include "thunkery/thunk.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

using detail::thunk_state;
using detail::UpdateFrame;

/// If the top frame will update another thunk with the very value that this one gets, makes this
/// one stand for that. A loop through thunks in tail position then runs in constant space.
bool share_update_frame(Mutator& mutator, Value thunk) {
  const Closure& top = detail::top_frame(mutator);
  if (!gc::is_any_of<UpdateFrame>(top)) return false;
  detail::update(mutator, thunk, gc::read_frame<UpdateFrame>(top).thunk);
  return true;
}

}  // namespace

void detail::update_old(Mutator& mutator, Value thunk, Value state) noexcept {
  store_slot(mutator, thunk, thunk_state(thunk.bits()), state);
}

detail::Claim detail::claim_slowly(Mutator& mutator, Value thunk, Info frame) {
  if (!is_unevaluated(thunk_state(thunk.bits()))) return {thunk, false};
  if (frame == info_of<UpdateFrame>() && share_update_frame(mutator, thunk)) return {thunk, true};

  const Info info = thunk.closure()->info();
  const Address top = claim_frame(keeping(mutator), FrameAccess<UpdateFrame>::bytes, thunk);
  // A collection evaluates selectors, so this may be any other value by now.
  if (thunk.is_evaluated() || thunk.closure()->info() != info ||
      !is_unevaluated(thunk_state(thunk.bits()))) {
    mutator.registers().sp = top + FrameAccess<UpdateFrame>::bytes;
    return {thunk, false};
  }
  *Closure::create(top, frame)->fields() = thunk;
  thunk_state(thunk.bits()) = mutator.registers().blackhole;
  return {thunk, true};
}

Value detail::peek_slowly(Value thunk) noexcept {
  Value value = thunk;
  while (!value.is_evaluated() && is_thunk(value.closure()->info()->kind)) {
    const Value state = thunk_state(value.bits());
    if (!is_indirection(state)) return value;
    value = state;
  }
  return value.is_evaluated() ? value : value.closure()->value();
}

Step detail::evaluate_slowly(Mutator& mutator, Value value) {
  value = peek(value);
  if (value.is_evaluated() || is_unevaluated(thunk_state(value.bits()))) {
    return evaluate(mutator, value);
  }
  return mutator.core().machine().enter_blackhole(value);
}

Step detail::hand_over(Mutator& mutator, Value thunk, Value value) {
  if (!share_update_frame(mutator, thunk)) {
    // The restart frame has just been popped from here.
    mutator.registers().sp -= FrameAccess<UpdateFrame>::bytes;
    FrameAccess<UpdateFrame>::write(mutator.registers().sp, thunk);
  }
  return evaluate(mutator, value);
}

THUNKERY_ENTRY(detail::UpdateFrame, mutator, value) {
  detail::expect_frame<UpdateFrame>(mutator);
  return evaluate(mutator, value);
}

THUNKERY_ENTRY(detail::RestartFrame, mutator, value) {
  fatal("a value was returned to a thunk whose compute() gives a Value and not a Step");
}

THUNKERY_ENTRY(gc::ReenterFrame, mutator, ignored) {
  return evaluate(mutator, pop<gc::ReenterFrame>(mutator).thunk);
}

THUNKERY_ENTRY(Caf, mutator, self) {
  const auto [model, index] = detail::payload_of<Caf>(self.bits());
  gc::CafTable& cafs = mutator.heap().core().cafs;
  if (cafs.find(index) == nullptr) {
    const std::size_t words = model.closure()->size_in_words();
    const Alignment alignment = model.closure()->info()->alignment;
    // `self` is static, and is kept for the sake of what its code may use.
    const Address room = detail::claim(keeping(mutator, self), detail::room_for(words, alignment),
                                       Placement::movable);
    auto* thunk = pointer_to<Closure>(detail::align_within(room, words, alignment));
    std::memcpy(static_cast<void*>(thunk), model.closure(), words * word_size);
    cafs.enter(index, thunk->value());
  }
  return evaluate(mutator, cafs.find(index)->value);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
