// Stopping a heap to look at it, from any thread.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "gc/heap_core.hpp"
#include "gc/pause.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// What the calling thread must give a Pause.
inline gc::Attachment* inside_attachment(const gc::HeapCore& heap) {
  gc::Attachment* self = heap.world.of_this_thread();
  return self != nullptr && thk_is_inside(&self->registers) ? self : nullptr;
}

/// A Pause, unless the caller is a violation handler and so has one already.
class Inspection {
 public:
  explicit Inspection(gc::HeapCore& heap) {
    if (heap.world.is_stopped_by_caller()) return;
    if (pause_.emplace(heap, inside_attachment(heap), gc::StopRequest{.is_essential = true}))
      return;
    throw std::logic_error{std::string{"thunkery: the heap cannot be stopped: "} +
                           gc::waits_between_heaps};
  }

 private:
  std::optional<gc::Pause> pause_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
