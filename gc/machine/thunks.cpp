// The slow paths of entering and updating a thunk, and the entry of a CAF.
#include <cstring>
#include <optional>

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
  thk_update(thunk, gc::read_frame<UpdateFrame>(top).thunk);
  return true;
}

/// Sets the state of a thunk that has not started. Of the threads that try, one succeeds.
bool claim_state(Mutator& mutator, Value thunk, Value state) {
  const auto bits = detail::atomic_bits(thunk_state(thunk.bits()));
  Word expected = detail::unevaluated.bits();
  if (mutator.core().machine().is_shared())
    return bits.compare_exchange_strong(expected, state.bits());
  if (bits.load(std::memory_order_relaxed) != expected) return false;
  bits.store(state.bits(), std::memory_order_relaxed);
  return true;
}

/// Makes room for `bytes` of frames, which may collect.
void make_way(Mutator& mutator, Value& thunk, bool is_resumable, std::size_t bytes) {
  detail::Registers& registers = mutator.registers();
  const detail::KeepAlive keep{registers, {&thunk, 1}};
  if (is_resumable) mutator.core().machine().require_reserve();
  if (!thk_frame_fits(&registers, bytes)) mutator.core().grow_stack_or_collect(bytes);
}

/// What a CAF is in this heap. If it has not been entered, and `thunk` is given, it becomes that.
std::optional<Value> value_of_caf(Mutator& mutator, Value caf, std::optional<Value> thunk) {
  const std::size_t index = detail::payload_of<Caf>(caf.bits()).index;
  gc::HeapCore& heap = mutator.core().heap();
  std::unique_lock lock{heap.mutex, std::defer_lock};
  if (mutator.core().machine().is_shared()) lock.lock();
  if (const gc::CafTable::Entry* entry = heap.cafs.find(index)) return entry->value;
  const std::uint64_t reset_in = thunk ? heap.cafs.enter(index, *thunk) : 0;
  if (Code* caller = reset_in != 0 ? mutator.core().machine().caller() : nullptr) {
    heap.report({.invariant = Invariant::caf_missing_from_srt,
                 .closure = caf.address(),
                 .place = "the CAF for " + name_of(*thunk),
                 .problem = "collection " + std::to_string(reset_in) +
                            " found it unreachable and reset it, yet it is now used",
                 .collection = reset_in},
                caller);
  }
  return thunk;
}

}  // namespace

[[gnu::noinline]] detail::Claim detail::claim_thunk_slowly(Mutator& mutator, Value thunk,
                                                           Info frame) {
  if (!is_unevaluated(load_state(thunk))) return {thunk, false};
  const LibraryEntry entry{mutator.registers()};
  const Info info = thunk.closure()->info();
  const bool is_resumable = frame == info_of<UpdateFrame>();
  const bool is_in_tail_position = is_resumable && gc::is_any_of<UpdateFrame>(top_frame(mutator));
  const std::size_t bytes = is_in_tail_position ? 0 : FrameAccess<UpdateFrame>::bytes;
  gc::StepInputs& inputs = gc::StepInputs::of(mutator.registers());
  // A collection may replace the thunk by its value, which the thunk's own code could not take.
  inputs.code = to_c(evaluate_slowly);
  thk_begin_step(&mutator.registers(), thunk);
  make_way(mutator, thunk, is_resumable, bytes);
  // A collection evaluates selectors, so this may be any other value by now.
  if (thunk.is_evaluated() || thunk.closure()->info() != info) return {thunk, false};

  const Value state = is_in_tail_position ? top_frame(mutator).fields()[0]
                                          : mutator.core().machine().stack().blackhole();
  before_storing(mutator, thunk, thunk_state(thunk.bits()), state);
  if (!claim_state(mutator, thunk, state)) return {thunk, false};
  inputs.code = to_c(info.entry());
  inputs.release();
  if (is_in_tail_position) return {thunk, true};
  thk_push_value_frame(&mutator.registers(), mutator.registers().sp - bytes, frame, thunk);
  return {thunk, true};
}

THK_EXPORT thk_value thk_peek_slowly(thk_value thunk) noexcept {
  Value value = thunk;
  while (!value.is_evaluated() && is_thunk(value.closure()->info()->kind)) {
    const Value state = detail::load_state(value);
    if (!detail::is_indirection(state)) return value;
    value = state;
  }
  return value.is_evaluated() ? value : value.closure()->value();
}

Step detail::evaluate_slowly(Mutator& mutator, Value value) {
  value = peek(value);
  if (value.is_evaluated() || is_unevaluated(load_state(value))) {
    return evaluate(mutator, value);
  }
  return mutator.core().machine().enter_blackhole(value);
}

THK_EXPORT void thk_update_slowly(thk_value thunk, thk_value state) noexcept {
  const bool is_awaited = (detail::load_state(thunk).bits() & THK_AWAITED) != 0;
  const thk_value* slot = thk_thunk_state(thunk);
  thk_is_young(thunk) ? thk_publish(slot, state) : thk_set_old_slot(slot, state);
  if (is_awaited) gc::chunk_entry(thunk.bits)->heap->wake_waiters(thunk);
}

THK_EXPORT thk_step thk_hand_over(thk_mutator* mutator, thk_value thunk, thk_value value) noexcept {
  if (!share_update_frame(Mutator::of(mutator), thunk)) {
    // The restart frame has just been popped from here.
    thk_push_value_frame(mutator, mutator->sp - THK_VALUE_FRAME_BYTES, thk_own.update_frame, thunk);
  }
  return thk_evaluate_step(mutator, value);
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
  const Value model = detail::payload_of<Caf>(self.bits()).model;
  if (const std::optional<Value> value = value_of_caf(mutator, self, std::nullopt)) {
    return evaluate(mutator, *value);
  }
  const std::size_t words = model.closure()->size_in_words();
  const Alignment alignment = model.closure()->info()->alignment;
  // `self` is static, and is kept for the sake of what its code may use.
  const Address room =
      detail::claim(keeping(mutator, self), detail::room_for(words, alignment), Placement::movable);
  auto* thunk = pointer_to<Closure>(detail::align_within(room, words, alignment));
  std::memcpy(static_cast<void*>(thunk), model.closure(), words * word_size);
  return evaluate(mutator, *value_of_caf(mutator, self, thunk->value()));
}

}  // namespace thunkery::inline THUNKERY_VARIANT
