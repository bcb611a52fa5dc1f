// The threads that are attached to a heap, and stopping them. tests/protocols/ has a model of it.
#pragma once

#include <absl/functional/function_ref.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "closures/process/side_memory.hpp"
#include "closures/process/uncancellable.hpp"
#include "gc/threads/limit.hpp"
#include "gc/threads/mutator_id.hpp"
#include "gc/threads/native_stack.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class World;

/// A mutator's place in its heap's world. It starts, and must end, inside managed code.
class Attachment {
 public:
  /// Waits for any collection to end. Throws std::logic_error.
  /// `coroutines` is null unless the thread's native stack is to be scanned.
  Attachment(World& world, MutatorCore& its_mutator, detail::Registers& its_registers,
             const NativeRanges* coroutines);
  ~Attachment();
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;

  MutatorCore& mutator;
  detail::Registers& registers;
  Limit limit;
  const std::thread::id thread = std::this_thread::get_id();
  /// As `ps` and debuggers show it.
  const pid_t system_id = gettid();
  MutatorId id{};
  /// These two are under the heap's mutex. The second is the thunk that the thread is asleep on.
  bool is_leaving = false;
  const Value* awaited = nullptr;
  std::optional<NativeStack> native_stack;

 private:
  World& world_;
};

/// How a thread comes to be parked. One from outside has been counted as stopped already, so a
/// collector may be reading the copy of its native stack, which must be left as it is.
enum class Arrival : bool { from_inside, from_outside };

/// What a stop does if it would deadlock with another heap's: see Note [Waits between heaps].
struct StopRequest {
  /// It gives way only if no other stop in the cycle will.
  bool is_essential = false;
  /// If given, it gives way only once it has called this. The other threads are then held still,
  /// though some are at a safe point of another heap and not of this one.
  std::optional<absl::FunctionRef<void()>> instead{};
};

enum class StopResult : std::uint8_t {
  stopped,
  /// Another thread was there first, and has finished.
  overtaken,
  gave_way,
};

/// A thread counts as stopped when it is outside: in a foreign call, or parked here.
class World {
 public:
  explicit World(std::chrono::milliseconds warn_after) : warn_after_{warn_after} {}

  /// Stops every thread but `self`, which is null for a caller that is not inside.
  [[nodiscard]] StopResult try_stop(Attachment* self, const StopRequest& request);
  void resume();

  /// Waits outside until the world is resumed, if it is being stopped.
  void park(Attachment& self, Arrival arrival);

  /// Whether the calling thread is the one that has stopped it.
  [[nodiscard]] bool is_stopped_by_caller() const;

  /// The calling thread's attachment that is inside, or else its latest, or else null.
  [[nodiscard]] Attachment* of_this_thread() const;
  [[nodiscard]] std::size_t size() const;
  /// Null if it has begun to detach. Requires the heap's mutex, which keeps it from beginning.
  [[nodiscard]] MutatorCore* find(MutatorId id) const;

  /// Wakes the threads that are asleep on `thunk`, or on any. Requires the heap's mutex.
  void wake_waiters(std::optional<Value> thunk) const;

  // For Waiting.
  [[nodiscard]] bool is_held_up_by(std::thread::id thread, bool only_if_essential) const;
  [[nodiscard]] bool are_all_stragglers(absl::FunctionRef<bool(std::thread::id)> predicate) const;

  /// In the child of a fork, where the other threads have gone.
  enum class AtFork : std::uint8_t {
    /// Each was outside, so its mutator can be detached.
    quiet,
    /// One was inside or was changing the world.
    busy,
    /// The same, and it had stopped the others, so closures may be half moved.
    stopped,
  };
  AtFork recover_from_fork();
  /// For a heap that is unusable. Other threads' attachments point into stacks that the child will
  /// reuse.
  void forget_attachments();
  /// Null if every attachment is the calling thread's.
  [[nodiscard]] MutatorCore* of_another_thread() const;

  /// Calls `visit(MutatorCore&)`. Requires that the caller has stopped the world.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const Attachment* attachment : attached_) visit(attachment->mutator);
  }

 private:
  friend class Attachment;
  using Lock = std::unique_lock<std::mutex>;

  void wait_for_resumption(Lock& lock, Attachment* self, Arrival arrival);
  /// False if it has given way.
  bool wait_until_stopped(Lock& lock, const StopRequest& request);
  bool give_way_if_in_a_cycle(const StopRequest& request);
  [[nodiscard]] bool is_straggler(const Attachment& attachment) const;
  [[nodiscard]] bool has_stragglers() const;

  std::chrono::milliseconds warn_after_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  SideVector<Attachment*> attached_;
  std::uintptr_t attachments_so_far_ = 0;
  /// As the latest thread to join others found.
  std::size_t cpus_ = 1;
  /// Written under the mutex.
  std::atomic<bool> is_stopping_ = false;
  std::thread::id stopper_;
  const Attachment* stoppers_attachment_ = nullptr;
  bool stop_is_essential_ = false;
  std::optional<Uncancellable> stopper_is_uncancellable_;
  /// Threads that are waiting for a stop to end. The next waits for them, so that none starves.
  std::size_t parked_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
