#include "gc/pause.hpp"

#include "gc/mutator/mutator_core.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

Pause::Pause(HeapCore& heap, Attachment* self) : heap_{heap}, self_{self} {
  while (!heap.world.try_stop(self)) continue;
  begin();
}

Pause::Pause(HeapCore& heap, Attachment* self, std::try_to_lock_t /*once*/)
    : heap_{heap}, self_{self} {
  if (heap.world.try_stop(self)) begin();
}

void Pause::begin() {
  lock_ = std::unique_lock{heap_.mutex};
  heap_.ledger.begin_pause(asked_at_ ? heap_.ledger.now() - *asked_at_
                                     : std::chrono::nanoseconds{});
}

Pause::~Pause() {
  if (lock_) {
    lock_.unlock();
    heap_.world.resume();
  }
  // Its area may have gone. The other mutators see to their own limits when they wake.
  if (self_ != nullptr) self_->mutator.restore_limit();
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
