// The parts of a heap, and the order of steps around a collection.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>

#include "closures/side_memory.hpp"
#include "gc/collect/collector.hpp"
#include "gc/collect/observer.hpp"
#include "gc/collect/sizing.hpp"
#include "gc/memory/block_pool.hpp"
#include "gc/roots/caf_table.hpp"
#include "gc/roots/handle_table.hpp"
#include "gc/roots/raised_values.hpp"
#include "gc/spaces/generations.hpp"
#include "gc/stacks/stack_space.hpp"
#include "gc/weak/ephemerons.hpp"
#include "gc/weak/identity_table.hpp"
#include "gc/weak/resource_table.hpp"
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
  void collect(Extent extent);
  /// Major collections, until the heap is as small as the footprint rule says or will get.
  void collect_and_shrink();

  /// Collects ever harder until `attempt(Ceiling)` gives something other than 0, and returns that.
  /// The attempt needs at most `bytes` of fresh blocks. Throws HeapExhausted.
  Address collect_until(std::size_t bytes, absl::FunctionRef<Address(Ceiling)> attempt);

  /// `collected` says whether collecting was tried.
  [[noreturn]] void throw_exhausted(std::size_t request_bytes, bool collected) const;

  /// Brings the bitmaps up to date with all that has been allocated, so the heap can be walked.
  void publish();

  [[nodiscard]] Statistics statistics() const;
  /// Of the collection that is running, or else of the next. The first is 1.
  [[nodiscard]] std::uint64_t collection_number() const { return counters.collections() + 1; }
  [[nodiscard]] Observer* tracing_watcher() const;

  const Options options;
  Sizing sizing;
  BlockPool pool;
  Generations generations;
  HandleTable handles;
  StackSpace stacks;
  CafTable cafs;
  RaisedValues raised;
  SideVector<const ExternalRoots*> external_roots;
  Ephemerons ephemerons;
  ResourceTable resources;
  IdentityTable identities;
  MutatorCore* mutator = nullptr;
  Collector collector;
  /// The running totals among the statistics.
  Statistics counters;
  Observers observers;

 private:
  [[nodiscard]] Occupancy occupancy() const;
  void run_collection(Extent extent);
  void count(Extent extent, std::chrono::nanoseconds pause);
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
