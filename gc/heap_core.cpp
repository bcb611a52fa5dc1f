#include "gc/heap_core.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <utility>

#include "closures/errors.hpp"
#include "closures/process/address_space.hpp"
#include "closures/process/uncancellable.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/pause.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

HeapCore::HeapCore(Options checked_options)
    : options{std::move(checked_options)},
      world{std::chrono::milliseconds{options.stop_warning_ms}},
      sizing{options, limit.bytes},
      pool{*this, sizing.max_capacity(), sizing.mutator_limit(), sizing.allowance()},
      generations{pool},
      handles{pool, Quarantine::stable_pointers_held(options)},
      stacks{pool, mutex, options.stress != 0 || (options.verify && options.protect)},
      resources{pool, mutex},
      identities{pool},
      collector{*this},
      observers{make_observers(*this)} {}

std::shared_ptr<HeapCore> HeapCore::make(Options checked_options) {
  const auto let_go = [](HeapCore* heap) {
    // After a fork its lists may be half changed, so nothing can safely be freed.
    if (!heap->fork_watch.is_usable()) return;
    // First, since a resource may own a handle.
    heap->resources.release_all();
    std::unique_lock lock{heap->mutex};
    heap->is_kept_for_handles_ = true;
    if (!heap->has_no_owner_left()) return;
    lock.unlock();
    delete heap;
  };
  return {new HeapCore{std::move(checked_options)}, let_go};
}

HeapCore::~HeapCore() = default;

void HeapCore::end_observation() noexcept {
  const Uncancellable uncancellable;
  const std::scoped_lock lock{mutex};
  if (std::exchange(observation_has_ended_, true) || !fork_watch.is_usable()) return;
  for (const auto& observer : observers) {
    try {
      observer->at_end(*this);
    } catch (const std::bad_alloc&) {
      std::fputs("thunkery: there was no memory to write the statistics or a profile\n", stderr);
    }
  }
}

void HeapCore::admit(Attachment& newcomer) {
  const bool has_company = world.size() > 1;
  std::unique_lock lock{mutex};
  newcomer.mutator.machine().set_shared(generations.remembered.is_shared);
  if (has_finalizers_due()) newcomer.limit.request(Reason::finalizers);
  if (!has_company || generations.remembered.is_shared) return;
  lock.unlock();
  // The change needs no safe point: only that no thread is inside a barrier or a claim.
  const auto share = [&] {
    const std::scoped_lock again{mutex};
    set_shared(true);
  };
  if (const Pause pause{*this, &newcomer, {.instead = share}}) share();
}

void HeapCore::wake_waiters(std::optional<Value> thunk) {
  Attachment* self = world.of_this_thread();
  const std::scoped_lock lock{mutex};
  world.wake_waiters(thunk);
  if (ephemerons.unblock_finalizers() && self != nullptr) self->limit.request(Reason::finalizers);
}

void HeapCore::postpone(Extent extent, std::size_t request_bytes) {
  owes_a_major_collection_ |= traces_old(extent);
  sizing.postpone(occupancy(), request_bytes);
}

// A lone mutator needs no atomic operation for the barrier or to claim a thunk.
void HeapCore::set_shared(bool is_shared) {
  generations.remembered.is_shared = is_shared;
  world.for_each([&](MutatorCore& mutator) { mutator.machine().set_shared(is_shared); });
}

void HeapCore::collect(Extent extent) {
  run_collection(extent);
  if (!sizing.is_exhausted(occupancy()) && !pool.system_refused()) note_room();
}

void HeapCore::collect_afresh() {
  sizing.forget_peaks();
  // A block is found to be sparse by one collection and emptied by the next.
  collect(Extent::major);
  for (std::size_t before = SIZE_MAX;
       sizing.is_over_the_rule() && pool.used_bytes() < before / 8 * 7;) {
    before = pool.used_bytes();
    collect(Extent::major);
  }
}

void HeapCore::shrink() { run_collection(Extent::compacting, 0, Keep::nothing); }

Address HeapCore::collect_until(std::size_t bytes, absl::FunctionRef<Address(Ceiling)> attempt) {
  if (bytes > bytes_under(sizing.max_capacity())) throw_exhausted(bytes, true);
  const absl::Cleanup stop_keeping_the_request = [&] { pool.set_target(sizing.allowance()); };

  for (Extent extent = sizing.choose(occupancy(), bytes);;
       extent = traces_old(extent) ? Extent::compacting : Extent::major) {
    const std::size_t used_before = pool.charged_bytes();
    run_collection(extent, bytes);
    const Occupancy now = occupancy();
    const bool last_chance = extent == Extent::compacting && now.used >= used_before;
    if (!sizing.is_exhausted(now) && (last_chance || !sizing.needs_another(now))) {
      if (const Address address = attempt(sizing.mutator_limit())) {
        if (traces_old(extent) && bytes > block_size) {
          sizing.raise_peak(sizing.live_bytes() + bytes, occupancy());
        }
        note_room();
        return address;
      }
    }
    if (last_chance && !release_step_inputs_for(bytes)) throw_exhausted(bytes, true);
  }
}

bool HeapCore::release_step_inputs(absl::FunctionRef<bool(const StepInputs&)> is_unwanted) const {
  bool any = false;
  world.for_each([&](MutatorCore& mutator) {
    // Outer inputs may hold the same data without being charged for it, so they are released too.
    bool is_releasing = false;
    mutator.machine().for_each_step_inputs([&](StepInputs& inputs) {
      is_releasing = is_releasing || is_unwanted(inputs);
      if (is_releasing) inputs.release();
    });
    any |= is_releasing;
  });
  return any;
}

bool HeapCore::release_step_inputs_for(std::size_t request_bytes) const {
  return release_step_inputs([&](const StepInputs& inputs) {
    return sizing.would_recover(occupancy(), inputs.held_bytes, request_bytes);
  });
}

void HeapCore::note_room() const {
  world.for_each([](MutatorCore& mutator) { mutator.note_room(); });
}

void HeapCore::find_ambiguous_roots(Extent extent) {
  ambiguous_roots.begin(extent, traces_old(extent) && cafs.any_entered());
  if (extent == Extent::promote_in_place) return;
  const auto scan = [&](AddressRange range) { ambiguous_roots.scan(range); };
  world.for_each([&](MutatorCore& mutator) { mutator.visit_native_stack(scan); });
  native_ranges.for_each(scan);
  ambiguous_roots.find_closures();
  counters.ambiguous_roots += ambiguous_roots.closures().size();
}

void HeapCore::run_collection(Extent extent, std::size_t request_bytes, Keep keep) {
  if (std::exchange(owes_a_major_collection_, false) || options.protect)
    extent = std::max(extent, Extent::major);
  collect_once(extent, request_bytes, keep);
  // What the inputs held would otherwise drag the rest of their stream into the old generation.
  if (traces_old(extent) && release_step_inputs(&StepInputs::are_over_budget))
    collect_once(Extent::major, request_bytes, keep);
}

void HeapCore::collect_once(Extent extent, std::size_t request_bytes, Keep keep) {
  const std::size_t mutators = world.size();
  std::size_t lane = 0;
  world.for_each(
      [&](MutatorCore& mutator) { mutator.give_up_area({.index = lane++, .count = mutators}); });
  if (mutators == 1 && generations.remembered.is_shared) set_shared(false);
  sizing.set_mutators(mutators);
  generations.pinning.close();
  for (const auto& observer : observers) observer->before_collection(*this);

  CollectionReport report = ledger.begin_collection(*this, extent);
  world.for_each(
      [&](MutatorCore& mutator) { mutator.machine().prepare_step_inputs(pool.used_bytes()); });
  find_ambiguous_roots(extent);
  ambiguous_roots.pin();
  const Outcome outcome = collector.run(sizing.plan(extent, pool));
  ambiguous_roots.unpin();
  const std::size_t tables = ambiguous_roots.table_bytes() + cafs.entries().size_bytes();
  pool.charge(std::exchange(root_table_bytes_, tables), tables);
  sizing.update(outcome, occupancy());
  if (options.workers != 1) pool.expect(sizing.trigger(), sizing.expected_to_space());
  pool.set_target(std::max(sizing.allowance(), Ceiling{pool.charged_bytes() + request_bytes}));
  if (keep == Keep::nothing) pool.give_back_all();
  // The stack that a finalizer waits for may have been found unreachable.
  if (traces_old(extent)) ephemerons.unblock_finalizers();
  ledger.end_collection(*this, outcome, report);
  world.for_each(
      [&](MutatorCore& mutator) { mutator.handlers().note_collection(has_finalizers_due()); });

  for (const auto& observer : observers) observer->after_collection(*this, report);
  if (ledger.listener) ledger.listener(report);
}

void HeapCore::throw_exhausted(std::size_t request_bytes, bool collected) const {
  const std::scoped_lock lock{mutex};
  std::array<char, 96> where{};
  if (pool.system_refused()) {
    absl::SNPrintF(
        where.data(), where.size(), "%s",
        uses_low_region ? "below 4 GiB, where all compact heaps lie" : "from the system");
  } else if (limit.share_of == nullptr) {
    absl::SNPrintF(where.data(), where.size(), "under max-heap=%d", limit.bytes);
  } else {
    absl::SNPrintF(where.data(), where.size(), "under the default max-heap=%d, its share of %s",
                   limit.bytes, limit.share_of);
  }
  std::array<char, 64> state{};
  if (collected) {
    absl::SNPrintF(state.data(), state.size(), "%d were last found live", sizing.live_bytes());
  } else {
    absl::SNPrintF(state.data(), state.size(), "this call cannot collect them");
  }
  std::array<char, 400> message{};
  absl::SNPrintF(
      message.data(), message.size(),
      "thunkery: the heap is exhausted: %d more bytes are not to be had %s; %d are in "
      "use, and %s%s",
      request_bytes, where.data(), pool.used_bytes(), state.data(),
      has_finalizers_due() ? ", some by finalizers or resources that wait for a poll()" : "");
  throw HeapExhausted{message.data()};
}

void HeapCore::publish() {
  world.for_each([](MutatorCore& mutator) { mutator.publish_area(); });
  generations.pinning.publish();
}

Statistics HeapCore::statistics() const {
  const Attachment* self = world.of_this_thread();
  const std::scoped_lock lock{mutex};
  Statistics now = counters;
  if (self != nullptr) now.allocated_bytes += self->mutator.uncounted_bytes();
  now.reused_hole_bytes = generations.promotion.reused_bytes() + generations.pinning.reused_bytes();
  now.live_bytes = sizing.live_bytes();
  now.footprint_bytes = pool.footprint();
  now.peak_footprint_bytes = pool.peak_footprint();
  now.max_footprint_bytes = limit.bytes;
  now.pinned_hole_bytes = generations.pinning.hole_bytes();
  now.nursery_bytes = sizing.nursery_bytes();
  now.elapsed = ledger.now();
  now.external_bytes = resources.held_bytes();
  now.permanent_bytes = permanent_bytes();
  return now;
}

void HeapCore::report(const Violation& violation, Code* culprit) {
  for (const auto& observer : observers) observer->on_misuse(*this, violation, culprit);
}

void HeapCore::refuse_misuse(const Violation& violation) {
  report(violation);
  fatal(violation.problem);
}

Occupancy HeapCore::occupancy() const {
  const std::size_t young = generations.young_bytes();
  const std::size_t others =
      young + generations.old.bytes() + collector.quarantine().blocks().bytes();
  return {.used = pool.charged_bytes(),
          .young = young,
          .besides_closures = pool.used_bytes() + pool.side_bytes() - others,
          .holes = generations.promotion.hole_bytes(),
          .pinned_holes = generations.pinning.hole_bytes()};
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
