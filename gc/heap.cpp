#include "thunkery/heap.hpp"

#include "gc/heap_core.hpp"
#include "gc/options/options.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

Heap::Heap(const Options& options)
    : owner_{gc::HeapCore::make(gc::effective_options(options))}, core_{owner_.get()} {
  core_->public_heap = this;
}

Heap::~Heap() {
  if (owner_ == nullptr) return;
  core_->public_heap = &core_->stand_in;
  core_->end_observation();
}

const Options& Heap::options() const { return core_->options; }

Statistics Heap::statistics() const { return core_->statistics(); }

void Heap::set_collection_listener(std::function<void(const CollectionReport&)> listener) {
  const std::scoped_lock lock{core_->mutex};
  core_->ledger.listener.swap(listener);
}

}  // namespace thunkery::inline THUNKERY_VARIANT
