#include "gc/collect/reachability.hpp"

#include <bit>
#include <optional>

#include "gc/collect/discoveries.hpp"
#include "gc/collect/tracer.hpp"
#include "gc/heap_core.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/stacks/frames.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

namespace {

/// One instance of the tracing loop, with the ways into it.
template <class Check>
class TracingWith final : public Tracing, public RootVisitor {
 public:
  TracingWith(HeapCore& heap, const TracingContext& context, WorkList& work, Team* team,
              Check check)
      : heap_{heap},
        statics_{context.found.statics},
        tracer_{context, work, {heap.generations.ageing, heap.generations.promotion}, team, check} {
  }
  ~TracingWith() { heap_.counters.selectors_evaluated += tracer_.selectors_evaluated(); }
  TracingWith(const TracingWith&) = delete;
  TracingWith& operator=(const TracingWith&) = delete;

  bool add_root(Value& slot) override { return tracer_.add_root(slot); }
  void finish() override { tracer_.finish(); }
  void add_frame(const Closure& frame) override {
    ++heap_.counters.frames_scanned;
    scan(frame);
  }

  void add_frames(StackCore& stack, StackCore::Scope scope) override {
    std::size_t frames = 0;
    stack.scan(scope, [&](const Closure& frame) {
      ++frames;
      return scan(frame);
    });
    heap_.counters.frames_scanned += frames;
  }

  void operator()(std::span<Value> roots) override {
    for (Value& root : roots) tracer_.add_root(root);
    tracer_.flush();
    visited_bytes_ += roots.size_bytes();
  }

  void add_ambiguous_roots() {
    for (Value& closure : heap_.ambiguous_roots.closures()) tracer_.add_ambiguous_root(closure);
    for (Value& closure : heap_.ambiguous_roots.statics()) tracer_.add_root(closure);
  }

  /// Before any other root. Tracing remembers slots that it has listed, and a team must never be
  /// given a slot twice.
  void add_heap_roots(Extent extent) {
    if (traces_old(extent)) {
      for (const Block& block : heap_.handles.blocks()) {
        tracer_.add_heap_roots(HandleTable::slots_of(block));
      }
      return;
    }
    std::size_t slots = 0;
    heap_.generations.remembered.drain([&](SlotGroup group) {
      slots += static_cast<std::size_t>(std::popcount(group.members));
      tracer_.add_heap_roots(group);
    });
    heap_.counters.remembered_slots_scanned += slots;
    heap_.cafs.trace_young(*this);
  }

  [[nodiscard]] std::size_t visited_bytes() const { return visited_bytes_; }
  [[nodiscard]] std::size_t traced_bytes() const { return tracer_.traced_bytes(); }

 private:
  [[gnu::always_inline]] bool scan(const Closure& frame) {
    if (!std::same_as<Check, NoCheck> && statics_.is_active()) {
      statics_.note_code(is_any_of<RetryFrame>(frame) ? read_frame<RetryFrame>(frame).code
                                                      : frame.info().entry());
    }
    bool young = false;
    frame.for_each_slot([&](Value& slot) { young |= tracer_.add_root(slot); });
    return young;
  }

  HeapCore& heap_;
  StaticTracing& statics_;
  Tracer<Check> tracer_;
  std::size_t visited_bytes_ = 0;
};

/// Traces until nothing that is held strongly is left.
void finish_strong(Tracing& tracing, Discoveries& found) {
  do {
    tracing.finish();
  } while (found.stacks.trace_reached(tracing) || found.statics.trace_noted(tracing));
}

/// The same for what lives because something else does.
void finish_conditional(Tracing& tracing, Discoveries& found) {
  do {
    finish_strong(tracing, found);
  } while (found.ephemerons.trace_noted(tracing) || found.stacks.trace_wanted(tracing));
}

void for_each_step_inputs(const HeapCore& heap, auto visit) {
  heap.world.for_each([&](MutatorCore& mutator) { mutator.machine().for_each_step_inputs(visit); });
}

void add_roots(StepInputs& inputs, Tracing& tracing) {
  inputs.for_each_root([&](Value& root) { tracing.add_root(root); });
}

template <class Check>
void trace_roots(HeapCore& heap, Extent extent, TracingWith<Check>& tracing, Discoveries& found,
                 Outcome& outcome) {
  tracing.add_heap_roots(extent);
  tracing.add_ambiguous_roots();
  heap.world.for_each([&](MutatorCore& mutator) {
    mutator.machine().for_each_in_use([&](StackCore& stack, Code* running_code) {
      tracing.add_root(stack.closure);
      found.stacks.reach(stack);
      if (found.statics.is_active()) found.statics.note_code(running_code);
    });
  });
  found.stacks.trace_reached(tracing);

  RootVisitor& visitor = tracing;
  heap.world.for_each([&](MutatorCore& mutator) { mutator.visit_kept(visitor); });
  if (!traces_old(extent))
    for_each_step_inputs(heap, [&](StepInputs& inputs) { add_roots(inputs, tracing); });
  heap.raised.for_each(visitor);
  for (const ExternalRoots* roots : heap.external_roots) roots->visit(visitor);
  outcome.external_roots = tracing.visited_bytes() + heap.ambiguous_roots.scanned_bytes();
  finish_strong(tracing, found);
}

}  // namespace

void trace_survivors(HeapCore& heap, const Plan& plan, WorkList& work, std::size_t workers,
                     Outcome& outcome) {
  heap.begin(Phase::trace);
  Statistics& counters = heap.counters;
  const auto root_words = [&] {
    return counters.remembered_slots_scanned + 2 * counters.frames_scanned;
  };
  const std::uint64_t root_words_before = root_words();
  Discoveries found{.stacks = {heap.stacks, plan.extent, heap.collection_number()},
                    .statics = {heap.cafs, plan.extent},
                    .ephemerons = {heap.ephemerons, plan.extent}};

  const TracingContext context{heap.generations, found, plan.ceiling, heap.collection_number(),
                               heap.observers};
  Observer* watcher = heap.find_observer(&Observer::checks_uses);
  const auto check = [&](const Value& slot) {
    found.ephemerons.wake_if_awaited(slot);
    if (watcher != nullptr) watcher->before_following(heap, slot);
  };
  {
    std::optional<Team> team;
    if (workers > 1 && !team.emplace(context, work, workers).has_helpers()) team.reset();
    const auto trace_with = [&](auto its_check) {
      TracingWith tracing{heap, context, work, team ? &*team : nullptr, its_check};
      trace_roots(heap, plan.extent, tracing, found, outcome);
    };
    // The loop that most of the work goes through pays for no ephemeron, SRT or verifier.
    watcher != nullptr || found.statics.is_active() ? trace_with(check) : trace_with(NoCheck{});
    if (team) {
      ++counters.parallel_collections;
      counters.steals += team->steals();
      outcome.workers = workers;
      outcome.helpers_share = team->helpers_share();
    }
  }

  heap.begin(Phase::settle);
  TracingWith careful{heap, context, work, nullptr, check};
  finish_conditional(careful, found);
  const std::size_t held_firmly = careful.traced_bytes();
  // Last, to learn what they alone keep alive: see Note [Restarting a step].
  if (traces_old(plan.extent)) {
    for_each_step_inputs(heap, [&](StepInputs& inputs) {
      const std::size_t before = careful.traced_bytes();
      add_roots(inputs, careful);
      finish_conditional(careful, found);
      inputs.held_bytes = careful.traced_bytes() - before;
    });
  }
  const std::size_t due = found.ephemerons.bury_dead_keys(careful);
  // Again, for what the finalizers have resurrected. That holds no finalizer, as all are roots.
  finish_conditional(careful, found);
  found.ephemerons.bury_dead_keys(careful);
  outcome.held_briefly =
      careful.traced_bytes() - held_firmly + due * (detail::room_of<Finalizer> + word_size);

  for (const auto& observer : heap.observers) observer->after_tracing(plan.extent);
  found.ephemerons.sweep();
  found.stacks.sweep();
  heap.resources.sweep(plan.extent);
  counters.identities_examined += heap.identities.sweep(plan.extent);
  counters.ephemerons_examined += found.ephemerons.examined();
  if (traces_old(plan.extent))
    counters.cafs_reset += heap.cafs.reset_unreached(heap.collection_number());
  outcome.roots = static_cast<std::size_t>(root_words() - root_words_before) * word_size;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
