#include "gc/mutator/finalizers.hpp"

#include <absl/cleanup/cleanup.h>

#include <array>

#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"
#include "thunkery/function.hpp"
#include "thunkery/weak.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace gc {
namespace {

struct RestOfFinalizer : Thunk {
  static Code entry;
};

// It is under evaluation from the start, so it has no code of its own to run.
THUNKERY_ENTRY(RestOfFinalizer, mutator, self) { return {detail::evaluate_slowly, self}; }

/// `key_and_function` are roots.
Finalizer& make_finalizer(Mutator& mutator, std::span<Value> key_and_function) {
  const Ref<Finalizer> closure =
      make<Finalizer>(mutator, 0U, 0U, 0U, 0U, nullptr, nullptr, false, false);
  Value* handle = mutator.core().acquire_stable_handle(closure);
  const EphemeronView finalizer{handle->address()};
  finalizer.finalizer()->handle = handle;
  finalizer.key() = key_and_function[0];
  finalizer.value() = key_and_function[1];
  // Finding a handle may have collected.
  if (!detail::is_young(*handle)) {
    HeapCore& heap = mutator.core().heap();
    const std::scoped_lock lock{heap.mutex};
    heap.ephemerons.remembered.push(finalizer);
  }
  return *finalizer.finalizer();
}

Step start_next_finalizer(Mutator& mutator) {
  // The frames come first: if there is no room for them, the finalizer must stay due.
  push<FinalizerFrame>(mutator, Value{});
  Value function;
  Value no_key_yet;
  detail::push_arguments(detail::safe_point(mutator), {&no_key_yet, 1}, function);

  HeapCore& heap = mutator.core().heap();
  const std::scoped_lock lock{heap.mutex};
  if (!heap.ephemerons.due.empty()) {
    const EphemeronView finalizer = heap.ephemerons.due.pop();
    heap.handles.release(*finalizer.finalizer()->handle, HandleTable::Lifetime::stable);
    detail::top_frame(mutator).fields()[0] = finalizer.key();
    function = finalizer.value();
    finalizer.clear();
    if (!finalizer.finalizer()->has_begun) return detail::dispatch(function, 1);
  }
  detail::pop_arguments(mutator, 1);
  return evaluate(mutator, function);
}

}  // namespace

void run_finalizers(Mutator& mutator) {
  HeapCore& heap = mutator.core().heap();
  const auto any_due = [&] {
    const std::scoped_lock lock{heap.mutex};
    return !heap.ephemerons.due.empty();
  };
  const absl::Cleanup keep_the_rest = [&] {
    if (any_due()) mutator.core().request(Reason::finalizers);
  };
  heap.resources.release_dead();
  while (any_due()) {
    try {
      run(mutator, [&] { return start_next_finalizer(mutator); });
    } catch (const FinalizerMustWait&) {
      // It is among the blocked ones.
    }
  }
}

void make_finalizer_wait(Mutator& mutator, FramePosition frame, Value& thunk) {
  const Value made = make<RestOfFinalizer>(mutator);
  std::array thunk_and_rest{thunk, made};
  const detail::KeepAlive keep{mutator.registers(), thunk_and_rest};
  Finalizer& record = make_finalizer(mutator, thunk_and_rest);
  record.has_begun = true;

  const Value rest = thunk_and_rest[1];
  StackCore& stack = mutator.core().machine().stack();
  detail::thunk_state(rest.bits()) = stack.blackhole();
  detail::FrameAccess<UpdateFrame>::write(frame.address, rest);
  stack.touch(*frame.segment);

  HeapCore& heap = mutator.core().heap();
  {
    const std::scoped_lock lock{heap.mutex};
    (mark_as_awaited(thunk) ? heap.ephemerons.blocked : heap.ephemerons.due).push(record);
  }
  throw FinalizerMustWait{};
}

}  // namespace gc

void detail::new_finalizer(Mutator& mutator, std::span<Value> key_and_function) {
  gc::make_finalizer(mutator, key_and_function);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
