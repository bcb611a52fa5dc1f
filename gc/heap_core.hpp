// The parts of a heap, and the order of steps around a collection.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <memory>
#include <optional>

#include "closures/process/side_memory.hpp"
#include "gc/collect/collector.hpp"
#include "gc/collect/ledger.hpp"
#include "gc/collect/observer.hpp"
#include "gc/collect/sizing.hpp"
#include "gc/fork.hpp"
#include "gc/memory/block_pool.hpp"
#include "gc/roots/ambiguous_roots.hpp"
#include "gc/roots/caf_table.hpp"
#include "gc/roots/handle_table.hpp"
#include "gc/roots/raised_values.hpp"
#include "gc/spaces/generations.hpp"
#include "gc/stacks/stack_space.hpp"
#include "gc/stacks/step_inputs.hpp"
#include "gc/system/memory_limit.hpp"
#include "gc/threads/heap_mutex.hpp"
#include "gc/threads/world.hpp"
#include "gc/weak/ephemerons.hpp"
#include "gc/weak/identity_table.hpp"
#include "gc/weak/resource_table.hpp"
#include "thunkery/roots.hpp"
#include "thunkery/statistics.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// A Heap, its mutators and its external roots share it. Handles are counted apart, at less cost.
class HeapCore : public std::enable_shared_from_this<HeapCore> {
 public:
  static std::shared_ptr<HeapCore> make(Options checked_options);
  ~HeapCore();
  HeapCore(const HeapCore&) = delete;
  HeapCore& operator=(const HeapCore&) = delete;

  /// Whether only handles were keeping it, and the last has gone. The caller then deletes it.
  [[nodiscard]] bool has_no_owner_left() const {
    return is_kept_for_handles_ && handles.scoped_count() == 0;
  }
  /// Throws std::logic_error if a fork has left it unusable.
  void require_usable() const {
    if (!fork_watch.is_usable()) [[unlikely]]
      ForkWatch::refuse();
  }
  /// Wakes the threads and the finalizers that wait for `thunk`, or for any.
  void wake_waiters(std::optional<Value> thunk = std::nullopt);

  /// Makes the heap ready for a mutator that has just been attached.
  void admit(Attachment& newcomer);

  // These five require a Pause.

  /// Only an observer can throw.
  void collect(Extent extent);
  /// Major collections, until the heap is as small as the footprint rule says or will get.
  void collect_afresh();
  /// Straight after a major collection: compacts, and gives back all that is free.
  void shrink();

  /// Collects ever harder until `attempt(Ceiling)` gives something other than 0, and returns that.
  /// The attempt needs at most `bytes` of fresh blocks. Throws HeapExhausted.
  Address collect_until(std::size_t bytes, absl::FunctionRef<Address(Ceiling)> attempt);

  /// For a collection that could not stop the threads. The next one will be at least as large, and
  /// the heap may grow meanwhile. Requires the mutex.
  void postpone(Extent extent, std::size_t request_bytes);

  /// Brings the bitmaps up to date with all that has been allocated, so the heap can be walked.
  void publish();

  /// `collected` says whether collecting was tried.
  [[noreturn]] void throw_exhausted(std::size_t request_bytes, bool collected) const;

  [[nodiscard]] Occupancy occupancy() const;
  [[nodiscard]] Statistics statistics() const;
  /// Of the collection that is running, or else of the next. The first is 1.
  [[nodiscard]] std::uint64_t collection_number() const { return counters.collections() + 1; }
  /// The first that does not answer false or 0, or else null.
  [[nodiscard]] Observer* find_observer(auto question) const {
    for (const auto& observer : observers) {
      if ((*observer.*question)()) return observer.get();
    }
    return nullptr;
  }
  void begin(Phase phase) const noexcept {
    for (const auto& observer : observers) observer->before_phase(phase);
  }
  /// Has the observers write what they have left. Only the first call does anything.
  void end_observation() noexcept;
  /// Shows the observers a fault that a slow path has noticed. They may throw or abort.
  void report(const Violation& violation, Code* culprit = nullptr);
  /// The same for one that the program cannot survive. With no observer to say it, this does.
  [[noreturn, gnu::cold]] void refuse_misuse(const Violation& violation);

  /// First, so that it ends after all that the heap has in side memory.
  side_heap::Trimmer trimmer;
  const Options options;
  const MemoryLimit limit = limit_for(options);
  /// Whose names the verifier's reports use.
  Language language = Language::cpp;
  Heap stand_in{this};
  /// What Mutator::heap() gives: the embedder's Heap while that lasts, and then `stand_in`.
  std::atomic<Heap*> public_heap = &stand_in;
  World world;
  /// Guards all below. Its holder must not reach a safe point, since a thread that waits for it
  /// counts as running. The remembered set and the blocks that a mutator is using are excepted.
  mutable HeapMutex mutex;
  Sizing sizing;
  BlockPool pool;
  Generations generations;
  HandleTable handles;
  StackSpace stacks;
  CafTable cafs;
  RaisedValues raised;
  SideVector<const ExternalRoots*> external_roots;
  NativeRanges native_ranges;
  AmbiguousRoots ambiguous_roots{pool};
  Ephemerons ephemerons;
  ResourceTable resources;
  IdentityTable identities;
  Collector collector;
  /// The running totals among the statistics.
  Statistics counters;
  Ledger ledger;
  Observers observers;
  ForkWatch fork_watch{*this};

 private:
  /// What a collection leaves mapped, of the memory that is free.
  enum class Keep : bool { the_allowance, nothing };

  explicit HeapCore(Options checked_options);

  [[nodiscard]] bool has_finalizers_due() const {
    return !ephemerons.due.empty() || resources.has_dead();
  }
  void note_room() const;
  void set_shared(bool is_shared);
  void find_ambiguous_roots(Extent extent);
  /// Leaves `request_bytes` mapped too, since they are about to be used.
  void run_collection(Extent extent, std::size_t request_bytes = 0,
                      Keep keep = Keep::the_allowance);
  void collect_once(Extent extent, std::size_t request_bytes, Keep keep);
  /// Releases the inputs that `is_unwanted(const StepInputs&)` picks, and those of the steps that
  /// wait for them in native calls. False if there are none.
  bool release_step_inputs(absl::FunctionRef<bool(const StepInputs&)> is_unwanted) const;
  [[nodiscard]] bool release_step_inputs_for(std::size_t request_bytes) const;

  /// What the pool has been told of the tables of roots.
  std::size_t root_table_bytes_ = 0;
  bool observation_has_ended_ = false;
  bool is_kept_for_handles_ = false;
  bool owes_a_major_collection_ = false;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
