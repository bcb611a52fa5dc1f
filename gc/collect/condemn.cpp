#include "gc/collect/condemn.hpp"

#include <array>

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

void assign_cohorts(const BlockList& nursery) {
  constexpr std::size_t count = static_cast<std::size_t>(Cohort::last_nursery) + 1;
  std::size_t bytes = 0;
  for (Block& block : nursery) {
    bytes += block.bytes();
    block.cohort =
        static_cast<Cohort>((bytes / block_size * count - 1) / (nursery.bytes() / block_size));
  }
}

// A major collection leaves the young alone: tenuring a thunk at the tip of a stream would drag
// all that follows it into the old generation.
BlockState generation_of_survivors(const Block& block, const Plan& plan) {
  bool young = false;
  if (plan.extent == Extent::major) {
    young = block.cohort <= Cohort::aged;
  } else if (plan.extent == Extent::minor) {
    young = plan.age_all ? block.cohort < Cohort::aged : block.cohort == Cohort::last_nursery;
  }
  return young ? BlockState::young : BlockState::old;
}

/// Shares the to-space among blocks, sparsest first, without sorting them.
class EvacuationBudget {
 public:
  EvacuationBudget(const BlockList& blocks, const Plan& plan, const SurvivalModel& model,
                   std::size_t to_space_bytes)
      : model_{model}, exact_{plan.extent == Extent::compacting} {
    for (const Block& block : blocks) {
      if (const std::size_t band = band_of(block); band < bands) left_[band] += cost_of(block);
    }
    auto unshared = static_cast<double>(to_space_bytes);
    for (double& band : left_) {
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
  static constexpr std::size_t bands = 12;
  /// When memory is short, even a small gain is worth the copying.
  static constexpr double sparse_when_compacting = 0.9;

  /// `bands` or more for a block that stays.
  [[nodiscard]] std::size_t band_of(const Block& block) const {
    if (!block.can_move()) return bands;
    const double sparseness = exact_ ? SurvivalModel::fullness(block) / sparse_when_compacting
                                     : model_.density(block) / SurvivalModel::sparse;
    return static_cast<std::size_t>(sparseness * bands);
  }

  [[nodiscard]] double cost_of(const Block& block) const {
    return exact_ ? SurvivalModel::fullness(block) * block_size : model_.survivors(block);
  }

  const SurvivalModel& model_;
  bool exact_;
  std::array<double, bands> left_{};
};

}  // namespace

BlockList condemn(Generations& generations, const Plan& plan, const SurvivalModel& model,
                  std::size_t to_space_bytes) {
  assign_cohorts(generations.nursery);
  BlockList condemned;
  condemned.append(generations.nursery);
  condemned.append(generations.aged);
  if (traces_old(plan.extent)) condemned.append(generations.old);

  EvacuationBudget budget{condemned, plan, model, to_space_bytes};
  for (Block& block : condemned) {
    const bool evacuate = budget.admit(block);
    block.set_state((evacuate ? BlockState::evacuate : BlockState::mark) |
                    generation_of_survivors(block, plan));
    if (!evacuate) block.occupied().clear();
    block.survivor_words = block.evacuated_words = 0;
  }
  return condemned;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
