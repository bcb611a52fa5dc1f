// The entry code of the library's frames, and the slow paths of the inline stack operations.
#include "thunkery/stack.hpp"

#include <absl/strings/str_format.h>

#include <stdexcept>

#include "closures/errors.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/roots/stack_frames.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

// Entry code computes its return step before its own roots end, so by the time that the step
// runs, the frame that it chose may be gone. These frames therefore look at the stack afresh.
Step return_past_spent_frames(Mutator& mutator, Value value) {
  mutator.core().stack().drop_spent_frames();
  const Step step = return_value(mutator, value);
  if (step.code == &detail::RootFrame::entry) fatal("a value was returned past a live Root");
  return step;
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

Address detail::push_root_slowly(Mutator& mutator) {
  return mutator.core().grow_stack(words_of<RootFrame> * word_size);
}

Address detail::push_slowly(Mutator& mutator, std::span<Value> kept, std::size_t bytes) {
  const KeepAlive keep{mutator.registers(), kept};
  return mutator.core().grow_stack_or_collect(bytes);
}

void detail::pop_root_slowly(Mutator& mutator, Address frame) noexcept {
  mutator.core().stack().end_root(frame);
}

void detail::uncover_frame(Mutator& mutator, Info wanted) {
  mutator.core().stack().drop_spent_frames();
  const Info top = pointer_to<Closure>(mutator.registers().sp)->info();
  if (top == wanted) return;
  throw std::logic_error{
      absl::StrFormat("thunkery: cannot pop %s, because the top frame is %s", wanted->name(),
                      top == info_of<RootFrame>() ? "that of a live Root" : top->name())};
}

void detail::touch_segment(Mutator& mutator, gc::StackSegment& segment) noexcept {
  mutator.core().stack().touch(segment);
}

detail::RunScope::RunScope(Mutator& mutator)
    : mutator_{mutator}, segment_{mutator.registers().segment}, sp_{mutator.registers().sp} {
  Address top = sp_ - word_size;
  if (top < mutator.registers().stack_limit) top = mutator.core().grow_stack(word_size);
  Closure::create(top, info_of<gc::StopFrame>());
  mutator.registers().sp = top;
}

detail::RunScope::~RunScope() { mutator_.core().stack().unwind_to(segment_, sp_); }

}  // namespace thunkery::inline THUNKERY_VARIANT
