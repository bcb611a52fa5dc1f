// What all heaps share, and is made on first use.
#pragma once

#include <atomic>
#include <memory>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// It is never destroyed, so static constructors and destructors can use a heap. A function's own
/// static would not do: after a fork while another thread was making that, the child would wait
/// for good. Here nobody waits, and threads that race may each make a `T`, of which one is kept.
template <class T>
class Lasting {
 public:
  T& operator*() {
    T* kept = kept_.load(std::memory_order_acquire);
    if (kept != nullptr) return *kept;
    auto made = std::make_unique<T>();
    return kept_.compare_exchange_strong(kept, made.get()) ? *made.release() : *kept;
  }

 private:
  std::atomic<T*> kept_ = nullptr;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
