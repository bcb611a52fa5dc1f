// A mutator: a thread's access to a heap, with its allocation area and its stack.
#pragma once

#include <functional>
#include <memory>

#include "thunkery/detail/registers.hpp"
#include "thunkery/heap.hpp"
#include "thunkery/info_table.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace gc {
class MutatorCore;
}

struct Stack;

class Mutator {
 public:
  /// A heap has one mutator at a time; a second throws std::logic_error.
  explicit Mutator(Heap& heap);
  ~Mutator();
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;

  [[nodiscard]] Heap& heap() const { return heap_; }

  /// Asks for the interrupt handler to run at the next poll() or interruptible() check. Any
  /// thread or signal handler may call this. Requests that arrive before it starts share one run.
  void interrupt() noexcept;

  /// The handler may allocate, collect and throw. It is not re-entered: a request that arrives
  /// while it runs is served at the first check after it. With no handler, requests are dropped.
  void set_interrupt_handler(std::function<void(Mutator&)> handler);

  /// Called to force a thunk that the suspended stack `owner` is evaluating. It gives the step
  /// that switches to another stack; when this one is resumed, the force is tried again. With no
  /// handler, the force raises DeadlockError.
  void set_wait_handler(std::function<Step(Mutator&, Ref<Stack> owner)> handler);

  /// For the library's own use.
  [[nodiscard]] detail::Registers& registers() { return registers_; }
  [[nodiscard]] gc::MutatorCore& core() const { return *core_; }

 private:
  detail::Registers registers_;
  Heap& heap_;
  std::unique_ptr<gc::MutatorCore> core_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
