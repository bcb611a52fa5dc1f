// Finding the deadlocks of threads that are inside several heaps at once.
//
// Note [Waits between heaps]
//
// A safe point in one heap is not one in another. So a thread that waits in heap A, to stop A's
// threads or for one of them, goes on holding up a stop of heap B if it is inside B too:
//
//   thread 1, stopping A --waits for--> thread 2, stopping B --waits for--> thread 1
//
// A thread records each such wait. One that is stopping a heap follows the records from the threads
// that it waits for, and gives way if they lead back to that heap. The heap then grows instead of
// being collected. A stop that is `essential`, as at the heap's limit, leaves it to the others in
// the cycle to give way, and fails only if all of them are essential too.
#pragma once

#include <cstdint>
#include <thread>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class Attachment;
class World;

/// Records, while it exists, that the calling thread may be waiting in a world. It costs nothing on
/// a thread with no other attachment. Its maker must not hold a lock of any heap.
class Waiting {
 public:
  /// `self` is the thread's attachment there, if any. `thunks_owner` is the thread whose thunk it
  /// waits for, if any.
  Waiting(const World& world, const Attachment* self, std::thread::id thunks_owner = {});
  ~Waiting();
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;

  /// Tells it that the calling thread has one attachment more, or fewer.
  static void count_attachment(int change);

  // These two require ProcessLock::waits, which also keeps each recorded thread from going on.

  /// Whether the world's stop waits, by way of other heaps, for itself. With `only_essential`, a
  /// cycle through a stop that will give way does not count.
  static bool is_in_a_cycle(const World& world, bool only_essential);
  /// Whether each thread that the world's stop waits for is waiting in another heap.
  static bool are_all_elsewhere(const World& world);

  /// The child of a fork has none of the threads that were waiting.
  static void forget_all();

 private:
  class Search;
  static Waiting* of(std::thread::id thread);

  const World& world_;
  std::thread::id thread_ = std::this_thread::get_id();
  std::thread::id thunks_owner_;
  bool is_recorded_;
  Waiting* next_ = nullptr;
  /// The search that last followed it.
  std::uint64_t followed_in_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
