// Handles, pins, stable pointers and external roots.
#include "thunkery/roots.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <stdexcept>

#include "closures/errors.hpp"
#include "closures/registry.hpp"
#include "closures/static_references.hpp"
#include "gc/heap_core.hpp"
#include "thunkery/conservative.hpp"
#include "thunkery/stable_pointer.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

using Lifetime = gc::HandleTable::Lifetime;

/// Requires the heap's mutex.
Value* acquire_slot(gc::HeapCore& heap, Lifetime lifetime) {
  heap.require_usable();
  Value* slot = heap.handles.acquire(lifetime, heap.sizing.max_capacity());
  if (slot == nullptr) heap.throw_exhausted(gc::block_size, false);
  return slot;
}

gc::HeapCore& heap_of(const Value* slot) { return *gc::chunk_entry(address_of(slot))->heap; }

gc::Block* block_holding(Value value) {
  return value.is_pointer() ? gc::find_block(value.address()) : nullptr;
}

void release_scoped(Value* slot, bool is_pin) noexcept {
  gc::HeapCore& heap = heap_of(slot);
  std::unique_lock lock{heap.mutex};
  if (gc::Block* block = is_pin ? block_holding(*slot) : nullptr) --block->pins;
  heap.handles.release(*slot, Lifetime::scoped);
  if (!heap.has_no_owner_left()) [[likely]]
    return;
  lock.unlock();
  delete &heap;
}

/// If `slot` is a stable pointer in a heap, calls `use(gc::HeapCore&)` under that heap's mutex.
bool if_stable(const Value* slot, auto use) {
  const gc::Block* block = gc::find_block(address_of(slot));
  if (block == nullptr) return false;
  const std::scoped_lock lock{block->chunk->heap->mutex};
  if (!gc::HandleTable::is_stable(*block, slot)) return false;
  use(*block->chunk->heap);
  return true;
}

[[noreturn]] void throw_freed(const void* token) {
  if (const gc::Block* block = gc::find_block(address_of(token))) {
    block->chunk->heap->report({.invariant = Invariant::freed_stable_pointer,
                                .slot = address_of(token),
                                .place = absl::StrFormat("the stable pointer %p", token),
                                .problem = "it has been freed"});
  }
  throw std::logic_error{absl::StrFormat(
      "thunkery: %p is not a stable pointer: it has been freed, or never was one", token)};
}

}  // namespace

Value* detail::acquire_handle(Heap& heap) {
  const std::scoped_lock lock{heap.core().mutex};
  return acquire_slot(heap.core(), Lifetime::scoped);
}

void detail::release_handle(Value* slot) noexcept { release_scoped(slot, /*is_pin=*/false); }

StablePointer::StablePointer(Heap& heap, Value value) : slot_{nullptr} {
  const std::scoped_lock lock{heap.core().mutex};
  slot_ = acquire_slot(heap.core(), Lifetime::stable);
  detail::set_handle(*slot_, value);
}

StablePointer::StablePointer(Value value) : slot_{nullptr} {
  if (value.is_pointer() && !registered_statics().contains(value.address())) {
    throw std::invalid_argument{
        "thunkery: a stable pointer to anything but a static closure needs its heap"};
  }
  slot_ = static_references().add_root(value);
}

Value StablePointer::get() const {
  if (!if_stable(slot_, [](gc::HeapCore& /*heap*/) {}) && !static_references().has_root(slot_))
    throw_freed(slot_);
  return *slot_;
}

void StablePointer::free() const {
  const auto release = [&](gc::HeapCore& heap) { heap.handles.retire(*slot_); };
  if (!if_stable(slot_, release) && !static_references().remove_root(slot_)) throw_freed(slot_);
}

Value* detail::pin(Heap& heap, Value value) {
  if (value.is_pointer() && is_thunk(value.closure()->info()->kind)) {
    throw std::invalid_argument{absl::StrFormat(
        "thunkery: %s cannot be pinned, since it will be replaced by its value; force it first",
        name_of(value))};
  }
  gc::Block* block = block_holding(value);
  if (block != nullptr && block->chunk->heap != &heap.core()) {
    throw std::invalid_argument{"thunkery: the closure to pin is in another heap"};
  }
  const std::scoped_lock lock{heap.core().mutex};
  Value* slot = acquire_slot(heap.core(), Lifetime::scoped);
  set_handle(*slot, value);
  if (block != nullptr) ++block->pins;
  return slot;
}

void detail::unpin(Value* slot) noexcept { release_scoped(slot, /*is_pin=*/true); }

ExternalRoots::ExternalRoots(Heap& heap, std::string name, std::span<Value> range)
    : ExternalRoots{heap, std::move(name), [range](RootVisitor& visit) { visit(range); }} {}

ExternalRoots::ExternalRoots(Heap& heap, std::string name,
                             std::function<void(RootVisitor&)> callback)
    : heap_{heap.core().shared_from_this()},
      name_{std::move(name)},
      callback_{std::move(callback)} {
  if (!callback_) throw std::invalid_argument{"thunkery: the root callback is empty"};
  const std::scoped_lock lock{heap.core().mutex};
  heap.core().external_roots.push_back(this);
}

ConservativeRoots::ConservativeRoots(Heap& heap, std::span<const std::byte> range)
    : heap_{heap.core().shared_from_this()},
      key_{heap.core().native_ranges.add(
          {address_of(range.data()), address_of(range.data()) + range.size()})} {}

ConservativeRoots::~ConservativeRoots() { heap_->native_ranges.remove(key_); }

void ConservativeRoots::skip_below(const void* address) {
  heap_->native_ranges.skip_below(key_, address_of(address));
}

ExternalRoots::~ExternalRoots() {
  // From the back, since most end in the reverse of the order that they began in.
  const std::scoped_lock lock{heap_->mutex};
  auto& all = heap_->external_roots;
  all.erase(std::find(all.rbegin(), all.rend(), this).base() - 1);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
