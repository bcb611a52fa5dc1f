#include "gc/collect/collector.hpp"

#include <algorithm>
#include <new>

#include "gc/collect/condemn.hpp"
#include "gc/collect/reachability.hpp"
#include "gc/heap_core.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/system/annotations.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

void mark_holes_free(const Block& block) {
  if (block.use == BlockUse::large || !is_watched()) return;
  for (const WordRun hole : block.occupied().clear_runs())
    mark_free(block.address_of_word(hole.begin), hole.size() * word_size);
}

void tally(const Block& block, std::size_t survivor_words, Outcome& outcome) {
  const std::size_t before = block.bytes_for(block.occupied_words);
  const std::size_t survivors = block.bytes_for(survivor_words);
  if (block.cohort > Cohort::aged) {
    outcome.old_survivors += survivors;
  } else if (block.cohort == Cohort::aged) {
    outcome.aged += before;
    outcome.aged_survivors += survivors;
  } else {
    outcome.nursery += before;
    outcome.nursery_survivors += survivors;
    if (block.can_move() && static_cast<double>(survivors) < SurvivalModel::sparse * block_size) {
      outcome.sparse_survivors += survivors;
    }
  }
}

}  // namespace

Collector::Collector(HeapCore& heap)
    : heap_{heap},
      work_{make_uninitialized<WorkList>()},
      workers_{heap.options.workers},
      quarantine_{heap.pool, heap.options} {
  static_assert(sizeof(WorkList) + sizeof(HeapCore) + block_size <= BlockPool::fixed_footprint);
  if (work_ == nullptr) throw std::bad_alloc{};
}

Outcome Collector::run(const Plan& plan) noexcept {
  if (plan.extent == Extent::promote_in_place) return promote_in_place();

  heap_.begin(Phase::condemn);
  Generations& generations = heap_.generations;
  if (traces_old(plan.extent)) {
    generations.promotion.forget_holes(plan.memory_is_short ? HoleIndex::tiny_words
                                                            : HoleIndex::worthwhile_words);
    generations.pinning.forget_holes(HoleIndex::tiny_words);
    generations.remembered.clear();
    heap_.handles.release_empty_blocks();
  }
  if (plan.extent == Extent::compacting) quarantine_.release_all();
  const auto ceiling = bytes_under(plan.ceiling);
  const std::size_t free_bytes = ceiling - std::min(ceiling, heap_.pool.charged_bytes());
  BlockList condemned = condemn(generations, heap_.pool, plan, model_,
                                free_bytes + generations.promotion.hole_bytes());

  Outcome outcome{.extent = plan.extent};
  std::size_t workers = workers_.choose(model_.survivors(condemned));
  // Each worker leaves part of a block unused, which must not undo what compaction gains.
  if (plan.extent == Extent::compacting)
    workers = std::min(workers, 1 + free_bytes / (32 * block_size));
  trace_survivors(heap_, plan, *work_, workers, outcome);
  if (outcome.helpers_share) workers_.learn(*outcome.helpers_share);
  heap_.begin(Phase::sweep);
  generations.ageing.forget_holes();
  generations.promotion.close();
  sweep(condemned, outcome);
  return outcome;
}

// The dead closures that this promotes are harmless: what they point to is promoted with them.
Outcome Collector::promote_in_place() {
  Generations& generations = heap_.generations;
  const Outcome outcome{.extent = Extent::promote_in_place, .nursery = generations.nursery.bytes()};
  generations.aged.append(generations.nursery);
  for (Block& block : generations.aged) {
    block.set_state(BlockState::old);
    block.cohort = Cohort::promoted;
    heap_.counters.promoted_in_place_bytes += block.bytes_for(block.occupied_words);
  }
  generations.old.append(generations.aged);
  generations.remembered.clear();
  heap_.ephemerons.remembered = {};
  heap_.world.for_each([](MutatorCore& mutator) { mutator.machine().first_stack().mark_clean(); });
  heap_.stacks.promote_all();
  heap_.resources.promote_all();
  heap_.identities.promote_all();
  return outcome;
}

void Collector::sweep(BlockList& condemned, Outcome& outcome) {
  while (Block* block = condemned.pop_front()) {
    const std::size_t copied = block->words_copied_by_all();
    const std::size_t marked = block->marked_words();
    model_.observe(*block, marked + copied);
    tally(*block, marked + copied, outcome);
    heap_.counters.copied_bytes += copied * word_size;
    if (marked != 0) {
      keep(*block, marked);
    } else {
      quarantine_.vacate(*block, heap_.collection_number());
    }
  }
  quarantine_.count_isolated(heap_.generations.old);
  model_.learn();
  outcome.aged_forecast = model_.forecast(heap_.generations.aged);
  // So that the next major collection has the to-space to empty what it will find sparse.
  if (traces_old(outcome.extent) || heap_.generations.old.bytes() / 16 < outcome.nursery)
    outcome.old_forecast = model_.forecast(heap_.generations.old);
}

void Collector::keep(Block& block, std::size_t marked_words) {
  Generations& generations = heap_.generations;
  block.occupied_words = static_cast<std::uint16_t>(marked_words);
  mark_holes_free(block);
  heap_.counters.marked_bytes += block.bytes_for(block.occupied_words);
  if (has(block.state(), BlockState::young)) {
    block.set_state(BlockState::young);
    block.cohort = Cohort::aged;
    generations.aged.push_back(block);
    return;
  }
  block.set_state(BlockState::old);
  block.cohort = block.cohort > Cohort::aged ? Cohort::settled : Cohort::promoted;
  generations.old.push_back(block);
  if (block.use == BlockUse::small) generations.promotion.add_holes_of(block);
  if (block.use == BlockUse::pinned) generations.pinning.add_holes_of(block);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
