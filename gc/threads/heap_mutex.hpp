// The lock on a heap's tables.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include "closures/uncancellable.hpp"
#include "gc/threads/spin.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Recursive, because a collection holds it throughout and uses the tables as a mutator does.
///
/// Mutators hold it for a few instructions, so unlocking is one store and wakes nobody: that halves
/// the cost of a Handle. Only a thread with no mutator can meet a long hold, and it naps.
class HeapMutex {
 public:
  void lock() {
    const std::thread::id self = std::this_thread::get_id();
    if (owner_.load(std::memory_order_relaxed) != self && !try_take(self)) [[unlikely]] {
      wait_for_it(self);
    }
    ++depth_;
  }

  void unlock() {
    if (--depth_ == 0) owner_.store({}, std::memory_order_release);
  }

 private:
  bool try_take(std::thread::id self) {
    std::thread::id nobody;
    return owner_.compare_exchange_strong(nobody, self, std::memory_order_acquire,
                                          std::memory_order_relaxed);
  }

  [[gnu::noinline]] void wait_for_it(std::thread::id self) {
    const Uncancellable uncancellable;
    const auto is_taken = [&] {
      return owner_.load(std::memory_order_relaxed) == std::thread::id{} && try_take(self);
    };
    while (!spin_until(is_taken, std::chrono::microseconds{10})) {
      std::this_thread::sleep_for(std::chrono::microseconds{50});
    }
  }

  std::atomic<std::thread::id> owner_;
  unsigned depth_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
