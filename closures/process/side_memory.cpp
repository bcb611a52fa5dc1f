#include "closures/process/side_memory.hpp"

#include <atomic>

namespace thunkery::inline THUNKERY_VARIANT::side_heap {
namespace {

constinit std::atomic<std::size_t> discarded_since_trim = 0;

}  // namespace

void discard_large(void* memory, std::size_t bytes) {
  discard_pages(address_of(memory), bytes);
  discarded_since_trim.fetch_add(bytes, std::memory_order_relaxed);
}

Trimmer::~Trimmer() {
  if (discarded_since_trim.load(std::memory_order_relaxed) < (16U << 20U)) return;
  discarded_since_trim.store(0, std::memory_order_relaxed);
  mi_collect(/*force=*/true);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::side_heap
