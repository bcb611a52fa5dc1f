#include "gc/collect/ledger.hpp"

#include <algorithm>
#include <utility>

#include "gc/heap_core.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

CollectionReport Ledger::begin_collection(const HeapCore& heap, Extent extent) {
  const Counters& counters = heap.counters;
  CollectionReport report{};
  report.number = heap.collection_number();
  report.extent = static_cast<thk_extent>(extent);
  report.stopping_ns = static_cast<std::uint64_t>(std::exchange(stopping_, {}).count());
  report.allocated_bytes =
      counters.allocated_bytes - std::exchange(allocated_before_, counters.allocated_bytes);
  // The totals so far, until the end.
  report.copied_bytes = counters.copied_bytes;
  report.marked_bytes = counters.marked_bytes;
  report.used_bytes_before = heap.pool.charged_bytes();
  report.start_ns = static_cast<std::uint64_t>(now().count()) - report.stopping_ns;
  return report;
}

void Ledger::count_fruitless_stop(HeapCore& heap, std::chrono::nanoseconds stopping) {
  ++heap.counters.stops_given_up;
  heap.counters.collection_time += stopping;
  heap.counters.longest_pause = std::max(heap.counters.longest_pause, stopping);
}

void Ledger::end_collection(HeapCore& heap, const Outcome& outcome, CollectionReport& report) {
  const std::chrono::nanoseconds pause = now() - std::chrono::nanoseconds{report.start_ns};
  Statistics& counters = heap.counters;
  report.workers = static_cast<std::uint32_t>(outcome.workers);
  report.pause_ns = static_cast<std::uint64_t>(pause.count());
  report.copied_bytes = counters.copied_bytes - report.copied_bytes;
  report.marked_bytes = counters.marked_bytes - report.marked_bytes;
  report.used_bytes_after = heap.pool.charged_bytes();
  report.live_bytes = heap.sizing.live_bytes();
  report.nursery_bytes = heap.sizing.nursery_bytes();
  report.footprint_bytes = heap.pool.footprint();

  if (traces_old(outcome.extent)) {
    ++counters.major_collections;
    counters.major_pauses.add(pause);
  } else {
    ++(outcome.extent == Extent::minor ? counters.minor_collections : counters.promotions_in_place);
    counters.minor_pauses.add(pause);
  }
  counters.peak_live_bytes = std::max(counters.peak_live_bytes, report.live_bytes);
  counters.collection_time += pause;
  paused_ += pause;
  counters.longest_pause = std::max(counters.longest_pause, paused_);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
