#include "gc/pause.hpp"

#include <string>

#include "gc/mutator/mutator_core.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

Pause::Pause(HeapCore& heap, Attachment* self, const StopRequest& request, Tries tries)
    : heap_{heap}, self_{self} {
  heap.require_usable();
  // A lone mutator stops nobody, and need not read the clock.
  const bool is_timed = self == nullptr || self->registers.has_company;
  std::chrono::nanoseconds asked_at{};
  do {
    if (is_timed) asked_at = heap.ledger.now();
    result_ = heap.world.try_stop(self, request);
  } while (result_ == StopResult::overtaken && tries == Tries::until_stopped);
  if (result_ == StopResult::overtaken) return;

  lock_ = std::unique_lock{heap.mutex};
  const auto stopping = is_timed ? heap.ledger.now() - asked_at : std::chrono::nanoseconds{};
  if (*this) {
    heap.ledger.begin_pause(stopping);
  } else {
    Ledger::count_fruitless_stop(heap, stopping);
    lock_.unlock();
  }
}

void Pause::require_for_allocation() const {
  if (*this) return;
  throw HeapExhausted{std::string{"thunkery: the heap is at its limit and cannot be collected: "} +
                      waits_between_heaps};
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
