#include "gc/threads/process_fence.hpp"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "closures/process/uncancellable.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

bool membarrier(int command) noexcept { return syscall(SYS_membarrier, command, 0, 0) == 0; }

constinit std::atomic<bool> has_membarrier = false;

// At the start, since it takes milliseconds once there is a second thread. A fork inherits it.
[[gnu::constructor]] void register_for_membarrier() {
  has_membarrier = membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

}  // namespace

bool can_fence_process() noexcept { return has_membarrier; }

void fence_process() noexcept {
  if (membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) return;
  // A sandbox has closed since. No processor keeps a store to itself for this long.
  const Uncancellable uncancellable;
  std::this_thread::sleep_for(std::chrono::milliseconds{20});
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
