#include "gc/heap_core.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "closures/errors.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/options.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace gc {

HeapCore::HeapCore(const Options& checked_options)
    : options{checked_options},
      sizing{options},
      pool{*this, sizing.max_capacity()},
      generations{pool},
      handles{pool},
      collector{*this},
      observers{make_observers(options)} {}

HeapCore::~HeapCore() {
  if (mutator != nullptr || handles.in_use() != 0 || !external_roots.empty()) {
    fatal(absl::StrFormat(
        "a heap must outlive what belongs to it, but this one still has %d mutators, %d handles or "
        "pins, and %d external roots",
        mutator != nullptr ? 1 : 0, handles.in_use(), external_roots.size()));
  }
  for (const auto& observer : observers) observer->before_destruction(*this);
}

void HeapCore::collect(Extent extent, std::size_t request_bytes) {
  mutator->give_up_area();
  generations.pinning.close();
  for (const auto& observer : observers) observer->before_collection(*this);

  const auto start = std::chrono::steady_clock::now();
  const Outcome outcome = collector.run(sizing.plan(extent, pool));
  sizing.update(outcome, occupancy(), request_bytes);
  pool.set_target_capacity(sizing.allowance());
  count(extent, std::chrono::steady_clock::now() - start);

  for (const auto& observer : observers) observer->after_collection(*this);
}

void HeapCore::throw_exhausted(std::size_t request_bytes) const {
  std::array<char, 192> message{};
  if (options.max_heap != 0 && (pool.capacity() + request_bytes > sizing.max_capacity() ||
                                sizing.is_exhausted(occupancy()))) {
    absl::SNPrintF(message.data(), message.size(),
                   "thunkery: the heap is exhausted: no room for %d more bytes under max-heap=%d, "
                   "with %d bytes live",
                   request_bytes, options.max_heap, sizing.live_bytes());
  } else {
    absl::SNPrintF(message.data(), message.size(),
                   "thunkery: the heap is exhausted: %s for %d more bytes, with %d bytes live",
                   compact_words ? "there is no memory below 4 GiB" : "the system has no memory",
                   request_bytes, sizing.live_bytes());
  }
  throw HeapExhausted{message.data()};
}

void HeapCore::publish() {
  if (mutator != nullptr) mutator->publish();
  generations.pinning.publish();
}

Statistics HeapCore::statistics() const {
  Statistics now = counters;
  if (mutator != nullptr) now.allocated_bytes += mutator->unpublished_bytes();
  now.reused_hole_bytes = generations.promotion.reused_bytes() + generations.pinning.reused_bytes();
  now.live_bytes = sizing.live_bytes();
  now.footprint_bytes = pool.footprint() + sizeof(WorkList);
  now.peak_footprint_bytes = pool.peak_footprint() + sizeof(WorkList);
  now.nursery_bytes = sizing.nursery_bytes();
  return now;
}

Observer* HeapCore::tracing_watcher() const {
  const auto found = std::find_if(observers.begin(), observers.end(),
                                  [](const auto& observer) { return observer->watches_tracing(); });
  return found == observers.end() ? nullptr : found->get();
}

Occupancy HeapCore::occupancy() const {
  const std::size_t young = generations.young_bytes();
  const std::size_t others = young + generations.old.bytes() + collector.held_back().bytes();
  return {.used = pool.used_bytes(),
          .young = young,
          .stacks_and_handles = pool.used_bytes() - others,
          .holes = generations.promotion.hole_bytes()};
}

void HeapCore::count(Extent extent, std::chrono::nanoseconds pause) {
  if (traces_old(extent)) {
    ++counters.major_collections;
  } else {
    ++(extent == Extent::minor ? counters.minor_collections : counters.promotions_in_place);
  }
  counters.peak_live_bytes = std::max<std::uint64_t>(counters.peak_live_bytes, sizing.live_bytes());
  counters.collection_time += pause;
  counters.longest_pause = std::max(counters.longest_pause, pause);
}

}  // namespace gc

Heap::Heap(const Options& options)
    : core_{std::make_unique<gc::HeapCore>(gc::effective_options(options))} {}

Heap::~Heap() = default;

const Options& Heap::options() const { return core_->options; }

Statistics Heap::statistics() const { return core_->statistics(); }

}  // namespace thunkery::inline THUNKERY_VARIANT
