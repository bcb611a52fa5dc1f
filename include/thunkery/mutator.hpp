// A mutator: a thread's access to a heap, with its allocation area and its stack. Since it may
// collect, values must be in roots.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "thunkery/detail/keep_alive.hpp"
#include "thunkery/heap.hpp"
#include "thunkery/info_table.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

struct Stack;

/// A call in the embedder's own language. The file may be empty, and the line 0.
struct SourceFrame {
  std::string_view function;
  std::string_view file{};
  int line = 0;
};

/// It belongs to the thread that made it. Only the calls that say so may be made by others.
class Mutator : private thk_mutator {
 public:
  /// Is given the interrupted stack, and returns the one to go on with.
  using PollHandler = std::function<Ref<Stack>(Mutator&, Ref<Stack> interrupted)>;

  /// Attaches this thread to the heap. From now on it holds up other threads' collections until
  /// it reaches a safe point or a ForeignCall. Throws std::logic_error if the thread is already
  /// using the heap through another mutator, and HeapExhausted if no collection makes room for its
  /// stack.
  explicit Mutator(Heap& heap);
  ~Mutator();
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;

  [[nodiscard]] Heap& heap() const { return *heap_.load(std::memory_order_relaxed); }

  /// What inline code and assembly use. Its address is this mutator in the C API.
  [[nodiscard]] thk_mutator& registers() { return *this; }
  static Mutator& of(thk_mutator* mutator) { return static_cast<Mutator&>(*mutator); }

  // Handlers run at poll(), at interruptible() checks and while waiting for another thread's thunk.
  // Each may allocate, collect and throw. None is re-entered: a request that arrives while it runs
  // is served at the first check after.

  /// Asks for the interrupt handler to run. Any thread or signal handler may call this. Requests
  /// that arrive before it starts share one run. With no handler, they are dropped.
  void interrupt() noexcept;
  void set_interrupt_handler(std::function<void(Mutator&)> handler);

  /// Runs after any thread has collected, with the number of collections since it last ran.
  void set_collection_handler(std::function<void(Mutator&, std::uint64_t count)> handler);

  /// The poll handler runs once the step that made the check has ended, since only then is there
  /// a continuation to give it. It runs in the outermost native call, or in one as deep as the
  /// call that sets it; in a deeper one it waits. An empty function removes it.
  void set_poll_handler(PollHandler handler);
  [[nodiscard]] PollHandler poll_handler() const;
  /// The poll event is looked at each time that this many bytes have been allocated, and with no
  /// frequency, never. Throws std::invalid_argument unless it is positive.
  void set_poll_frequency(std::optional<std::int64_t> bytes);
  [[nodiscard]] std::optional<std::int64_t> poll_frequency() const;
  /// Any thread or signal handler may call these three. The event is cleared as the handler starts.
  void set_poll_event(bool is_set = true) noexcept;
  [[nodiscard]] bool poll_event() const noexcept;
  /// Asks for the poll handler to run, whatever the event and the frequency.
  void preempt() noexcept;

  /// Begin and end what Masked does, for code with no scope to put it in. An unmask() that ends
  /// no section aborts.
  void mask() noexcept;
  void unmask() noexcept;

  /// Called to force a thunk that another stack is evaluating. `owner` is null unless that one is
  /// suspended. It gives the step that switches to some other stack; when this one is resumed,
  /// the force is tried again. docs/stacks.md says what happens with no handler.
  void set_wait_handler(std::function<Step(Mutator&, Ref<Stack> owner)> handler);

  /// Gives `profile` an interpreter's own calls in place of the native ones. It passes them to
  /// `add`, innermost first, until that returns false. It runs inside an allocation, so it may
  /// read closures, but must not reach a safe point or throw.
  using FrameWalker = std::function<void(const std::function<bool(SourceFrame)>& add)>;
  void set_frame_walker(FrameWalker walker);

  /// For the library's own use.
  [[nodiscard]] gc::MutatorCore& core() const { return *core_; }

 private:
  friend class gc::MutatorCore;

  const std::atomic<Heap*>& heap_;
  /// Null in the child of a fork, if the mutator was another thread's.
  std::unique_ptr<gc::MutatorCore> core_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
