#include "gc/collect/survival_model.hpp"

#include <algorithm>

namespace thunkery::inline THUNKERY_VARIANT::gc {

// Until shown otherwise, the young die and the old live.
SurvivalModel::SurvivalModel() {
  std::fill_n(cohorts_.begin(), static_cast<std::size_t>(Cohort::aged) + 1,
              CohortRecord{.rate = 0, .rate_if_any = 0});
}

double SurvivalModel::survivors(const BlockList& blocks) const {
  double total = 0;
  for (const Block& block : blocks) total += survivors(block) * block.span;
  return total;
}

Forecast SurvivalModel::forecast(const BlockList& blocks) const {
  Forecast total;
  for (const Block& block : blocks) {
    if (!block.can_move() || density(block) >= sparse) continue;
    const auto copied = static_cast<std::size_t>(survivors(block));
    total.copied += copied;
    total.freed += block_size - copied;
  }
  return total;
}

void SurvivalModel::observe(const Block& block, std::size_t survivor_words) {
  if (block.use != BlockUse::small) return;
  CohortRecord& cohort = cohorts_[static_cast<std::size_t>(block.cohort)];
  cohort.occupied += block.occupied_words;
  cohort.occupied_if_any += survivor_words != 0 ? block.occupied_words : 0U;
  cohort.survivors += survivor_words;
}

void SurvivalModel::learn() {
  for (std::size_t i = 0; i < cohorts_.size(); ++i) {
    CohortRecord& cohort = cohorts_[i];
    cohort.seen = cohort.seen || cohort.occupied_if_any != 0;
    // The best guess for an age that has never been seen is the one before it.
    if (!cohort.seen && i > 0 && static_cast<Cohort>(i) <= Cohort::aged) {
      cohort.rate = cohorts_[i - 1].rate;
      cohort.rate_if_any = cohorts_[i - 1].rate_if_any;
    }
    const auto survivors = static_cast<double>(cohort.survivors);
    if (cohort.occupied != 0) cohort.rate = survivors / static_cast<double>(cohort.occupied);
    if (cohort.occupied_if_any != 0) {
      cohort.rate_if_any = survivors / static_cast<double>(cohort.occupied_if_any);
    }
    cohort.occupied = cohort.occupied_if_any = cohort.survivors = 0;
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
