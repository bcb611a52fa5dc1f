// Having a heap to oneself.
#pragma once

#include <chrono>
#include <mutex>

#include "gc/heap_core.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// While it exists and is true, the calling thread has the heap to itself. Making one is a safe
/// point. It is false if it gave way to a stop of another heap: see Note [Waits between heaps].
class Pause {
 public:
  enum class Tries : bool {
    until_stopped,
    /// It is also false if it had to wait for another thread's pause.
    once,
  };

  /// `self` is null for a thread that is not inside. Throws std::logic_error if a fork has left the
  /// heap unusable.
  Pause(HeapCore& heap, Attachment* self, const StopRequest& request = {},
        Tries tries = Tries::until_stopped);
  ~Pause();
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;

  explicit operator bool() const { return result_ == StopResult::stopped; }
  [[nodiscard]] bool gave_way() const { return result_ == StopResult::gave_way; }
  /// Throws HeapExhausted, with the cause, if it is false.
  void require_for_allocation() const;

 private:
  HeapCore& heap_;
  Attachment* self_;
  StopResult result_;
  std::unique_lock<HeapMutex> lock_;
};

/// For the message of an essential pause that has given way.
inline constexpr const char* waits_between_heaps =
    "another thread is inside this heap but is waiting in a second one, for a thread that is "
    "inside "
    "both; be outside all heaps but the one in use";

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
