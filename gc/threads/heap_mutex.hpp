// The lock on a heap's tables. tests/protocols/ has a model of it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Recursive, because a collection holds it throughout and uses the tables as a mutator does.
///
/// Mutators hold it for a few instructions, so a locked instruction would be most of their cost.
/// Unlocking is therefore one store, and wakes nobody: only a thread with no mutator can meet a
/// long hold, and it naps. And the first thread to use it is *favoured*, until any other does:
///
///   the favourite   raises its depth, then reads the favour
///   the other       takes `owner_`, ends the favour, fences every thread, then reads that depth
///
/// The fence orders the favourite's two steps too, so one of them sees the other. From then on all
/// threads take `owner_`.
class HeapMutex {
 public:
  [[gnu::always_inline]] void lock() {
    const Thread self = this_thread();
    if (favourite_.load(std::memory_order_relaxed) != self || !enter_as_favourite()) own(self);
  }

  [[gnu::always_inline]] void unlock() {
    if (owner_depth_ != 0) return disown();
    favourite_depth_.store(favourite_depth_.load(std::memory_order_relaxed) - 1,
                           std::memory_order_release);
  }

  /// In the child of a fork. False if another thread held it, in which case it is now free.
  bool recover_from_fork() {
    const Thread self = this_thread();
    const bool was_held =
        (owner_ != nullptr && owner_ != self) || (favourite_depth_ != 0 && favourite_ != self);
    if (was_held) std::construct_at(this);
    return !was_held;
  }

  [[nodiscard]] bool has_a_favourite() const { return favour_ == Favour::given; }

 private:
  using Thread = const void*;
  /// Cheaper than the call behind std::this_thread::get_id().
  [[gnu::always_inline]] static Thread this_thread() {
    static constinit thread_local char marker = 0;
    return &marker;
  }

  enum class Favour : std::uint8_t { undecided, given, ended };

  [[gnu::always_inline]] bool enter_as_favourite() {
    // Acquires from a thread that has ended, whose marker this one may have been given.
    const unsigned depth = favourite_depth_.load(std::memory_order_acquire);
    favourite_depth_.store(depth + 1, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (favour_.load(std::memory_order_acquire) == Favour::given || depth != 0) return true;
    favourite_depth_.store(0, std::memory_order_release);
    return false;
  }

  void own(Thread self);
  void disown();
  void end_favour();

  std::atomic<Thread> owner_ = nullptr;
  /// Not 0 only while the owner, rather than the favourite, holds the lock.
  unsigned owner_depth_ = 0;
  /// Only an owner changes these two, and never back.
  std::atomic<Favour> favour_ = Favour::undecided;
  std::atomic<Thread> favourite_ = nullptr;
  /// Only the favourite writes it.
  std::atomic<unsigned> favourite_depth_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
