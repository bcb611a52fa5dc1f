// Raising and catching values, on the stack and as C++ exceptions.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include "thunkery/function.hpp"
#include "thunkery/trampoline.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// A raised value on its way through C++ code. run(), force() and apply() throw it, and entry code
/// or an interrupt handler may throw it to raise.
class Raised : public std::runtime_error {
 public:
  Raised(Mutator& mutator, Value raised);

  /// It is a root. Once its heap's memory has gone, it reads as the immediate 0.
  [[nodiscard]] Value value() const { return *value_; }
  [[nodiscard]] bool belongs_to(const Heap& heap) const { return &heap.core() == heap_; }

 protected:
  Raised(Mutator& mutator, Value raised, const std::string& message);

 private:
  const gc::HeapCore* heap_;
  std::shared_ptr<Value> value_;
};

/// The value that the library's own errors have in a handler frame. Each is static.
struct Failure : Constructor<0, 1> {
  enum class Cause : std::uint8_t { loop, deadlock, stack_overflow, heap_exhausted, abandoned };
  Cause cause;
};

/// A static closure, so raising it needs no memory.
Ref<Failure> failure(Failure::Cause cause);

/// A thunk needs its own value.
class LoopError : public Raised {
 public:
  explicit LoopError(Mutator& mutator);
};

/// A thunk is being evaluated by a suspended stack, and there is no wait handler; or by the code
/// that the running handler interrupted.
class DeadlockError : public Raised {
 public:
  explicit DeadlockError(Mutator& mutator);
};

/// Calls of run(), force() or apply() are nested too deeply for the native stack.
class StackOverflow : public Raised {
 public:
  explicit StackOverflow(Mutator& mutator);
};

/// A thunk's evaluation was given up at a point from which it cannot go on. Most often its stack
/// was waiting to be resumed with a value, and was dropped or became unreachable instead.
class AbandonedError : public Raised {
 public:
  explicit AbandonedError(Mutator& mutator);
};

namespace detail {

/// Directly above a handler frame. Returning to it drops both.
struct TryFrame : Frame {
  static Code entry;
};

/// Applies its function to the value that is returned to it.
struct CallFrame : Frame {
  Value function;
  static Code entry;
};

Code raise_now;

}  // namespace detail

/// The step that drops frames as far as the nearest handler, and returns `exception` to that.
/// Each thunk under evaluation on the way will raise the same value whenever it is forced.
inline Step raise(Mutator& /*mutator*/, Value exception) { return {detail::raise_now, exception}; }

/// Pushes a frame that ordinary returns pass over, and that is given what is raised above it.
template <detail::FrameType T>
[[gnu::always_inline]] inline void push_handler(Site auto&& site, auto&&... fields) {
  push<T>(site, fields...);
  push<detail::TryFrame>(site);
}

/// The same, with a function of one argument as the handler.
[[gnu::always_inline]] inline void push_handler(Site auto&& site, Value function) {
  push_handler<detail::CallFrame>(site, function);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
