// The parts of a heap, and the order of steps around a collection.
#pragma once

#include <cstddef>

#include "closures/side_memory.hpp"
#include "gc/collect/collector.hpp"
#include "gc/collect/observer.hpp"
#include "gc/collect/sizing.hpp"
#include "gc/memory/block_pool.hpp"
#include "gc/roots/handle_table.hpp"
#include "gc/spaces/generations.hpp"
#include "thunkery/roots.hpp"
#include "thunkery/statistics.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class MutatorCore;

class HeapCore {
 public:
  explicit HeapCore(const Options& checked_options);
  ~HeapCore();
  HeapCore(const HeapCore&) = delete;
  HeapCore& operator=(const HeapCore&) = delete;

  /// Requires a mutator. Only an observer can throw.
  void collect(Extent extent, std::size_t request_bytes = 0);

  /// Returns what `attempt(Ceiling)` gives, collecting ever harder while that is 0. The attempt
  /// needs at most `bytes` of fresh blocks. Throws HeapExhausted.
  template <class Attempt>
  Address obtain(std::size_t bytes, Attempt attempt) {
    if (const Address address = attempt(sizing.trigger())) return address;
    if (bytes > sizing.max_capacity()) throw_exhausted(bytes);
    Extent extent = sizing.choose(occupancy(), bytes);
    for (std::size_t used_before = pool.used_bytes();; used_before = pool.used_bytes()) {
      collect(extent, bytes);
      if (!sizing.is_exhausted(occupancy())) {
        if (const Address address = attempt(sizing.mutator_limit())) return address;
      }
      if (extent == Extent::compacting && pool.used_bytes() >= used_before) throw_exhausted(bytes);
      extent = traces_old(extent) ? Extent::compacting : Extent::major;
    }
  }

  [[noreturn]] void throw_exhausted(std::size_t request_bytes) const;

  /// Brings the bitmaps up to date with all that has been allocated, so the heap can be walked.
  void publish();

  [[nodiscard]] Statistics statistics() const;
  [[nodiscard]] Observer* tracing_watcher() const;

  const Options options;
  Sizing sizing;
  BlockPool pool;
  Generations generations;
  HandleTable handles;
  SideVector<const ExternalRoots*> external_roots;
  MutatorCore* mutator = nullptr;
  Collector collector;
  /// The running totals among the statistics.
  Statistics counters;
  Observers observers;

 private:
  [[nodiscard]] Occupancy occupancy() const;
  void count(Extent extent, std::chrono::nanoseconds pause);
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
