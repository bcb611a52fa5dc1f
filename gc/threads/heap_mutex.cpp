#include "gc/threads/heap_mutex.hpp"

#include <chrono>
#include <thread>

#include "closures/process/uncancellable.hpp"
#include "gc/threads/process_fence.hpp"
#include "gc/threads/spin.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

[[gnu::noinline]] void nap_until(auto is_over) {
  const Uncancellable uncancellable;
  while (!spin_until(is_over, std::chrono::microseconds{10})) {
    std::this_thread::sleep_for(std::chrono::microseconds{50});
  }
}

}  // namespace

void HeapMutex::own(Thread self) {
  const auto try_take = [this, self] {
    Thread nobody = nullptr;
    return owner_.load(std::memory_order_relaxed) == nobody &&
           owner_.compare_exchange_strong(nobody, self, std::memory_order_acquire,
                                          std::memory_order_relaxed);
  };
  if (owner_.load(std::memory_order_relaxed) != self && !try_take()) nap_until(try_take);
  if (favour_.load(std::memory_order_relaxed) == Favour::given) end_favour();
  ++owner_depth_;
}

void HeapMutex::disown() {
  if (--owner_depth_ != 0) return;
  if (favour_.load(std::memory_order_relaxed) == Favour::undecided && can_fence_process()) {
    favourite_.store(owner_.load(std::memory_order_relaxed), std::memory_order_relaxed);
    favour_.store(Favour::given, std::memory_order_release);
  }
  owner_.store(nullptr, std::memory_order_release);
}

[[gnu::cold]] void HeapMutex::end_favour() {
  favour_.store(Favour::ended);
  fence_process();
  nap_until([this] { return favourite_depth_.load(std::memory_order_acquire) == 0; });
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
