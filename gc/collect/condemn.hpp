// The start of a collection: choosing what happens to each block.
#pragma once

#include "gc/collect/plan.hpp"
#include "gc/collect/survival_model.hpp"
#include "gc/spaces/generations.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Takes the blocks to be collected out of their generations, and sets the state of each: whether
/// it is evacuated or marked, and which generation its survivors will be in. The sparsest are
/// evacuated, for as long as their survivors are expected to fit in `to_space_bytes`.
BlockList condemn(Generations& generations, BlockPool& pool, const Plan& plan,
                  const SurvivalModel& model, std::size_t to_space_bytes);

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
