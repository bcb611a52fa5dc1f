#include "gc/machine/exceptions.hpp"

#include <array>
#include <memory>

#include "closures/errors.hpp"
#include "closures/process/lasting.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "thunkery/resource.hpp"
#include "thunkery/static_closure.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

using Cause = Failure::Cause;

struct Raiser : detail::OfKind<Kind::reentrant> {
  Value exception;
  static Code entry;
};

THUNKERY_ENTRY(Raiser, mutator, self) {
  return raise(mutator, detail::payload_of<Raiser>(self.bits()).exception);
}

struct NativeException : detail::OfKind<Kind::opaque> {
  /// Owns a std::exception_ptr.
  Ref<Resource> held;
};

struct FailureStatics {
  explicit FailureStatics(Cause cause)
      : failure{make_static<Failure>(cause)}, raiser{make_static<Raiser>(failure)} {}
  Ref<Failure> failure;
  Value raiser;
};

const FailureStatics& statics_for(Cause cause) {
  struct All {
    std::array<FailureStatics, 5> by_cause{
        FailureStatics{Cause::loop}, FailureStatics{Cause::deadlock},
        FailureStatics{Cause::stack_overflow}, FailureStatics{Cause::heap_exhausted},
        FailureStatics{Cause::abandoned}};
  };
  static constinit Lasting<All> all;
  return (*all).by_cause.at(static_cast<std::size_t>(cause));
}

std::shared_ptr<Value> keep(gc::HeapCore& heap, Value raised) {
  const std::scoped_lock lock{heap.mutex};
  return heap.raised.add(raised);
}

}  // namespace

Ref<Failure> failure(Cause cause) { return statics_for(cause).failure; }

Raised::Raised(Mutator& mutator, Value raised)
    : Raised{mutator, raised, "thunkery: " + name_of(raised) + " was raised and not caught"} {}

Raised::Raised(Mutator& mutator, Value raised, const std::string& message)
    : std::runtime_error{message},
      heap_{&mutator.core().heap()},
      value_{keep(mutator.core().heap(), raised)} {}

LoopError::LoopError(Mutator& mutator)
    : Raised{mutator, failure(Cause::loop), "thunkery: a loop: a thunk needs its own value"} {}

DeadlockError::DeadlockError(Mutator& mutator)
    : Raised{mutator, failure(Cause::deadlock),
             "thunkery: a deadlock: this thunk is being evaluated by the code that a handler "
             "interrupted, or by a stack that is not running: resume or drop that, or set a wait "
             "handler"} {}

StackOverflow::StackOverflow(Mutator& mutator)
    : Raised{mutator, failure(Cause::stack_overflow),
             "thunkery: the native stack would overflow: force(), apply() or run() is nested too "
             "deeply; code that pushes frames and returns steps has no such limit"} {}

AbandonedError::AbandonedError(Mutator& mutator)
    : Raised{mutator, failure(Cause::abandoned),
             "thunkery: this thunk's evaluation was abandoned where it cannot go on: its stack was "
             "waiting for a value that will never come, an exception cut short a step whose "
             "inputs could not be kept, or a handler raised an asynchronous exception again, or "
             "there was no room to freeze its frames"} {}

Step detail::raise_now(Mutator& mutator, Value exception) {
  return mutator.core().machine().raise(exception, gc::Timing::synchronous);
}

void gc::prepare_failures() { statics_for(Cause::loop); }

Value gc::box_native_exception(Mutator& mutator, const std::exception_ptr& exception) {
  const auto release = [](void* data) { delete static_cast<std::exception_ptr*>(data); };
  const Ref<Resource> held = make_resource(mutator, new std::exception_ptr{exception}, 0, release);
  return make<NativeException>(mutator, held);
}

bool gc::is_transient(Value exception) {
  return exception == failure(Cause::heap_exhausted) ||
         exception == failure(Cause::stack_overflow) || exception == failure(Cause::deadlock);
}

bool gc::is_native_exception(Value exception) { return exception.is<NativeException>(); }

Value gc::raiser_of(Mutator& mutator, Value exception) {
  if (exception.is<Failure>()) return statics_for(exception.as<Failure>()->cause).raiser;
  return make<Raiser>(mutator, exception);
}

void gc::throw_as_native(Mutator& mutator, Value exception) {
  if (is_native_exception(exception)) {
    std::rethrow_exception(
        *static_cast<std::exception_ptr*>(exception.as<NativeException>()->held->data));
  }
  if (!exception.is<Failure>()) throw Raised{mutator, exception};
  switch (exception.as<Failure>()->cause) {
    case Cause::loop:
      throw LoopError{mutator};
    case Cause::deadlock:
      throw DeadlockError{mutator};
    case Cause::stack_overflow:
      throw StackOverflow{mutator};
    case Cause::abandoned:
      throw AbandonedError{mutator};
    case Cause::heap_exhausted:
      break;
  }
  throw HeapExhausted{"thunkery: the heap was exhausted, and a handler frame raised that again"};
}

}  // namespace thunkery::inline THUNKERY_VARIANT
