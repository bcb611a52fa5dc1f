// Predicts, block by block, whether copying its survivors out is worth the space that it frees.
#pragma once

#include <array>
#include <cstddef>

#include "gc/collect/plan.hpp"
#include "gc/memory/block.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Expects each cohort to survive as it did the last time that it was collected.
class SurvivalModel {
 public:
  /// A block whose survivors fill less of it than this is copied out of; others are marked.
  /// At one half, the to-space that copying needs equals the waste that keeping leaves.
  static constexpr double sparse = 0.5;

  SurvivalModel();

  /// How full the block will be if anything in it survives. A block that empties is freed either
  /// way, so those do not count: a cohort of full and empty blocks is best left in place.
  [[nodiscard]] double density(const Block& block) const {
    return fullness(block) * of(block).rate_if_any;
  }
  /// The bytes that are likely to survive in it.
  [[nodiscard]] double survivors(const Block& block) const {
    return fullness(block) * of(block).rate * block_size;
  }

  [[nodiscard]] double survivors(const BlockList& blocks) const;
  [[nodiscard]] Forecast forecast(const BlockList& blocks) const;

  /// Called on each traced block, while `occupied_words` is still as it was before.
  void observe(const Block& block, std::size_t survivor_words);
  /// Ends a collection's observations.
  void learn();

  static double fullness(const Block& block) {
    return static_cast<double>(block.occupied_words) / words_per_block;
  }

 private:
  struct CohortRecord {
    double rate = 1;
    double rate_if_any = 1;
    bool seen = false;
    // In words, during one collection.
    std::size_t occupied = 0;
    std::size_t occupied_if_any = 0;
    std::size_t survivors = 0;
  };

  [[nodiscard]] const CohortRecord& of(const Block& block) const {
    return cohorts_[static_cast<std::size_t>(block.cohort)];
  }

  std::array<CohortRecord, static_cast<std::size_t>(Cohort::settled) + 1> cohorts_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
