// What a heap becomes in the child of a fork.
//
// The child has only the thread that forked. A mutator of another thread that was outside has left
// the heap consistent, so it is detached. One that was inside may have been in the middle of an
// allocation or a store, and a fork is no safe point at which it could be stopped. The child is
// then refused the heap, by name. So it is if such a thread had registered roots in native memory.
#pragma once

#include <cstdint>

#include "gc/threads/world.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// A heap's place in the list that each child of a fork goes through.
class ForkWatch {
 public:
  explicit ForkWatch(HeapCore& heap);
  ~ForkWatch();
  ForkWatch(const ForkWatch&) = delete;
  ForkWatch& operator=(const ForkWatch&) = delete;

  [[nodiscard]] bool is_usable() const { return state_ == World::AtFork::quiet; }
  /// Throws std::logic_error.
  [[noreturn, gnu::cold]] static void refuse();
  /// For a thread that is coming inside, which cannot throw. It is fatal if not even the closures
  /// can be read.
  void require_readable() const noexcept;

  /// For pthread_atfork().
  static void recover_all() noexcept;

 private:
  void recover();

  HeapCore& heap_;
  World::AtFork state_ = World::AtFork::quiet;
  /// Guarded by ProcessLock::heaps.
  ForkWatch* next_ = nullptr;
  ForkWatch** link_ = nullptr;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
