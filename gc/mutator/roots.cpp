// Handles, pins and external roots.
#include "thunkery/roots.hpp"

#include <algorithm>
#include <stdexcept>

#include "gc/heap_core.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

gc::Block* block_holding(Value value) {
  return value.is_pointer() ? gc::find_block(value.address()) : nullptr;
}

}  // namespace

Value* detail::acquire_handle(Heap& heap) {
  gc::HeapCore& core = heap.core();
  Value* slot = core.handles.acquire(core.sizing.max_capacity());
  if (slot == nullptr) core.throw_exhausted(block_size, false);
  return slot;
}

void detail::release_handle(Value* slot) noexcept {
  gc::chunk_entry(address_of(slot))->heap->handles.release(*slot);
}

void detail::pin(Heap& heap, Value value) {
  gc::Block* block = block_holding(value);
  if (block == nullptr) return;
  if (block->chunk->heap != &heap.core()) {
    throw std::invalid_argument{"thunkery: the closure to pin is in another heap"};
  }
  ++block->pins;
}

void detail::unpin(Value value) noexcept {
  if (gc::Block* block = block_holding(value)) --block->pins;
}

ExternalRoots::ExternalRoots(Heap& heap, std::string name, std::span<Value> range)
    : ExternalRoots{heap, std::move(name), [range](RootVisitor& visit) { visit(range); }} {}

ExternalRoots::ExternalRoots(Heap& heap, std::string name,
                             std::function<void(RootVisitor&)> callback)
    : heap_{heap}, name_{std::move(name)}, callback_{std::move(callback)} {
  if (!callback_) throw std::invalid_argument{"thunkery: the root callback is empty"};
  heap.core().external_roots.push_back(this);
}

ExternalRoots::~ExternalRoots() {
  // From the back, since most end in the reverse of the order that they began in.
  auto& all = heap_.core().external_roots;
  all.erase(std::find(all.rbegin(), all.rend(), this).base() - 1);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
