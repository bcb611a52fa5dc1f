// Having a heap to oneself.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "gc/heap_core.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// While it exists, the calling thread has the heap to itself. Making one is a safe point.
class Pause {
 public:
  /// `self` is null for a thread that is not inside.
  Pause(HeapCore& heap, Attachment* self);
  /// Gives up, and is false, if it had to wait for another thread's pause.
  Pause(HeapCore& heap, Attachment* self, std::try_to_lock_t once);
  ~Pause();
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;

  explicit operator bool() const { return lock_.owns_lock(); }

 private:
  void begin();

  HeapCore& heap_;
  Attachment* self_;
  /// A lone mutator stops nobody, and need not read the clock.
  std::optional<std::chrono::nanoseconds> asked_at_ =
      self_ == nullptr || heap_.generations.remembered.is_shared ? std::optional{heap_.ledger.now()}
                                                                 : std::nullopt;
  std::unique_lock<HeapMutex> lock_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
