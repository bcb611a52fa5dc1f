// The entry code of the library's plain frames, and the slow paths of the inline stack operations.
#include "gc/stacks/frames.hpp"

#include <absl/strings/str_format.h>

#include <stdexcept>

#include "closures/errors.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "thunkery/exception.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

gc::StackCore& stack_of(Mutator& mutator) { return mutator.core().machine().stack(); }

// Entry code computes its return step before its own roots end, so by the time that the step
// runs, the frame that it chose may be gone. These frames therefore look at the stack afresh.
Step return_past_spent_frames(Mutator& mutator, Value value) {
  if (gc::is_any_of<detail::RootFrame>(stack_of(mutator).uncover())) {
    fatal("a value was returned past a live Root");
  }
  return return_value(mutator, value);
}

}  // namespace

THUNKERY_ENTRY(gc::StopFrame, mutator, value) { return {nullptr, value}; }
THUNKERY_ENTRY(gc::LinkFrame, mutator, value) { return return_past_spent_frames(mutator, value); }
THUNKERY_ENTRY(gc::EndedRootFrame, mutator, value) {
  return return_past_spent_frames(mutator, value);
}
THUNKERY_ENTRY(detail::RootFrame, mutator, value) {
  return return_past_spent_frames(mutator, value);
}

THUNKERY_ENTRY(gc::RetryFrame, mutator, ignored) {
  const auto [code, value] = pop<gc::RetryFrame>(mutator);
  return {code, value};
}

THUNKERY_ENTRY(gc::FinalizerFrame, mutator, value) {
  pop<gc::FinalizerFrame>(mutator);
  return return_value(mutator, value);
}

THUNKERY_ENTRY(detail::TryFrame, mutator, value) {
  pop<detail::TryFrame>(mutator);
  const Closure& handler = stack_of(mutator).uncover();
  mutator.registers().sp += handler.size_in_words() * word_size;
  return return_value(mutator, value);
}

Address detail::push_root_slowly(Mutator& mutator) {
  return mutator.core().grow_stack(words_of<RootFrame> * word_size);
}

[[gnu::noinline]] Address detail::push_slowly(Mutator& mutator, std::span<Value> kept,
                                              std::size_t bytes) {
  const LibraryEntry entry{mutator.registers()};
  const KeepAlive keep{mutator.registers(), kept};
  return mutator.core().grow_stack_or_collect(bytes);
}

THK_EXPORT void thk_pop_root_slowly(thk_mutator* mutator, Address frame) noexcept {
  stack_of(Mutator::of(mutator)).end_root(frame);
}

void detail::uncover_frame(Mutator& mutator, Info wanted) {
  const Info top = stack_of(mutator).uncover().info();
  if (top == wanted) return;
  throw std::logic_error{
      absl::StrFormat("thunkery: cannot pop %s, because the top frame is %s", wanted->name(),
                      top == info_of<RootFrame>() ? "that of a live Root" : top->name())};
}

THK_EXPORT void thk_uncover_frame(thk_mutator* mutator, thk_info wanted) noexcept try {
  detail::uncover_frame(Mutator::of(mutator), wanted);
} catch (const std::exception& error) {
  fatal(error);
}

THK_EXPORT void thk_check_pop(thk_mutator* mutator, size_t bytes) noexcept {
  const Closure& frame = detail::top_frame(Mutator::of(mutator));
  const std::size_t own_bytes = frame.size_in_words() * word_size;
  if (bytes == own_bytes) return;
  Mutator::of(mutator).core().heap().refuse_misuse(
      {.invariant = Invariant::wrong_frame_size,
       .closure = address_of(&frame),
       .place = absl::StrFormat("frame %s at %p", frame.info()->name(), &frame),
       .problem = absl::StrFormat("a pop of %d bytes was asked for, but the top frame, %s, has %d",
                                  bytes, frame.info()->name(), own_bytes)});
}

THK_EXPORT void thk_record_pop_slowly(thk_mutator* mutator, Address frame, size_t bytes) noexcept {
  gc::StepInputs::of(*mutator).record_pop(frame, bytes);
}

THK_EXPORT void thk_touch_segment(Address segment) noexcept {
  auto& touched = *pointer_to<gc::StackSegment>(segment);
  touched.owner->touch(touched);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
