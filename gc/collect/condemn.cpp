#include "gc/collect/condemn.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "gc/spaces/large_closures.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

/// The last half mebibyte has had no time to die, even when ageing does not pay for the rest.
constexpr Cohort always_aged{1};

// Age is what has been allocated since. It does not depend on the size of the nursery, so what
// was learnt about a cohort still holds when that changes.
void assign_cohorts(const BlockList& nursery) {
  constexpr std::size_t age_unit = 8 * block_size;
  std::size_t age = nursery.bytes();
  for (Block& block : nursery) {
    age -= block.bytes();
    const std::uint64_t units = age / age_unit;
    const auto half_octaves = static_cast<Cohort>(std::bit_width(units * units));
    block.cohort = std::min(half_octaves, Cohort::oldest_in_nursery);
  }
}

bool survivors_stay_young(const Block& block, const Plan& plan, bool evacuate) {
  // Or nothing would be old, and no missed barrier would show.
  if (plan.moves_all) return false;
  // A major collection leaves the young alone: tenuring the thunk at the tip of a stream would
  // drag all that follows it into the old generation.
  // Only the holes of old blocks are reused, so the aged are promoted when memory is short.
  if (plan.extent == Extent::major) {
    return block.cohort < Cohort::aged || (block.cohort == Cohort::aged && !plan.memory_is_short);
  }
  if (plan.extent != Extent::minor || block.cohort >= Cohort::aged) return false;
  // A block that is kept on a prediction stays young, where a wrong one is cheap to put right.
  return plan.age_all || !evacuate || (block.cohort <= always_aged && !plan.fill_holes);
}

/// Shares the to-space among blocks, sparsest first, without sorting them.
class EvacuationBudget {
 public:
  EvacuationBudget(const BlockList& blocks, const Plan& plan, const SurvivalModel& model,
                   std::size_t to_space_bytes)
      : model_{model},
        exact_{plan.extent == Extent::compacting},
        drain_from_{plan.fill_holes ? 0 : plan.drain_from} {
    for (const Block& block : blocks) {
      if (const std::size_t band = band_of(block); band < bands) left_[band] += cost_of(block);
    }
    // Running out leaves many blocks half emptied, so some is kept back for a wrong prediction.
    // Compaction must not run out at all, whatever goes on padding and the ends of blocks.
    auto unshared = static_cast<double>(to_space_bytes) * (exact_ ? 0.625 : 0.875);
    for (double& band : left_) {
      if (band == 0) continue;
      // A byte more than is wanted, so that rounding refuses no block.
      band = std::min(band + 1, unshared);
      unshared -= band;
    }
  }

  bool admit(const Block& block) {
    const std::size_t band = band_of(block);
    if (band >= bands || cost_of(block) > left_[band]) return false;
    left_[band] -= cost_of(block);
    return true;
  }

 private:
  /// Enough to tell apart the blocks of a nearly full heap, which differ by little.
  static constexpr std::size_t bands = 64;
  /// When memory is short, even a small gain is worth the copying.
  static constexpr double sparse_when_compacting = 0.9;

  /// `bands` or more for a block that stays.
  [[nodiscard]] std::size_t band_of(const Block& block) const {
    if (!block.can_move()) return bands;
    const double sparseness = exact_ ? SurvivalModel::fullness(block) / sparse_when_compacting
                                     : model_.density(block) / SurvivalModel::sparse;
    const auto band = static_cast<std::size_t>(sparseness * bands);
    return block.start >= drain_from_ ? std::min(band, bands - 1) : band;
  }

  [[nodiscard]] double cost_of(const Block& block) const {
    return exact_ ? SurvivalModel::fullness(block) * block_size : model_.survivors(block);
  }

  const SurvivalModel& model_;
  bool exact_;
  Address drain_from_;
  std::array<double, bands> left_{};
};

}  // namespace

BlockList condemn(Generations& generations, BlockPool& pool, const Plan& plan,
                  const SurvivalModel& model, std::size_t to_space_bytes) {
  assign_cohorts(generations.nursery);
  BlockList condemned;
  const auto take_all = [&](BlockList& generation) {
    while (Block* block = generation.pop_front()) {
      if (block->has_shrunk) cut_to_fit(*block, pool);
      condemned.push_back(*block);
    }
  };
  take_all(generations.nursery);
  take_all(generations.aged);
  if (traces_old(plan.extent)) take_all(generations.old);

  EvacuationBudget budget{condemned, plan, model, to_space_bytes};
  for (Block& block : condemned) {
    const bool evacuate = plan.moves_all ? block.can_move() : budget.admit(block);
    const bool young = survivors_stay_young(block, plan, evacuate);
    block.set_state((evacuate ? BlockState::evacuate : BlockState::mark) |
                    (young ? BlockState::young : BlockState::old) |
                    (block.parents_first ? BlockState::parents_first : BlockState{}));
    if (!evacuate) block.occupied().clear();
    block.copied_words() = 0;
    block.team_word = 0;
  }
  return condemned;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
