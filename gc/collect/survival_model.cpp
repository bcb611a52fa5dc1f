#include "gc/collect/survival_model.hpp"

#include <algorithm>

namespace thunkery::inline THUNKERY_VARIANT::gc {

// Until shown otherwise, the young die and the old live.
SurvivalModel::SurvivalModel() {
  std::fill_n(cohorts_.begin(), static_cast<std::size_t>(Cohort::aged) + 1,
              CohortRecord{.rate = 0, .rate_if_any = 0});
}

void SurvivalModel::observe(const Block& block) {
  if (block.use != BlockUse::small) return;
  CohortRecord& cohort = cohorts_[static_cast<std::size_t>(block.cohort)];
  cohort.occupied += block.occupied_words;
  cohort.occupied_if_any += block.survivor_words != 0 ? block.occupied_words : 0U;
  cohort.survivors += block.survivor_words;
}

void SurvivalModel::learn() {
  for (CohortRecord& cohort : cohorts_) {
    const auto survivors = static_cast<double>(cohort.survivors);
    if (cohort.occupied != 0) cohort.rate = survivors / static_cast<double>(cohort.occupied);
    if (cohort.occupied_if_any != 0) {
      cohort.rate_if_any = survivors / static_cast<double>(cohort.occupied_if_any);
    }
    cohort.occupied = cohort.occupied_if_any = cohort.survivors = 0;
  }
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
