// One collection, from start to end.
#pragma once

#include "closures/process/side_memory.hpp"
#include "gc/collect/plan.hpp"
#include "gc/collect/quarantine.hpp"
#include "gc/collect/survival_model.hpp"
#include "gc/collect/worker_policy.hpp"
#include "gc/threads/work_list.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class Collector {
 public:
  /// Throws std::bad_alloc. A collection needs no other memory than what is taken here.
  explicit Collector(HeapCore& heap);

  /// Requires a stopped world, in which no mutator has an allocation area.
  Outcome run(const Plan& plan) noexcept;

  [[nodiscard]] const Quarantine& quarantine() const { return quarantine_; }
  [[nodiscard]] Quarantine& quarantine() { return quarantine_; }

 private:
  Outcome promote_in_place();
  void sweep(BlockList& condemned, Outcome& outcome);
  void keep(Block& block, std::size_t marked_words);

  HeapCore& heap_;
  SidePtr<WorkList> work_;
  WorkerPolicy workers_;
  SurvivalModel model_;
  Quarantine quarantine_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
