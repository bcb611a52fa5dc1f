// Which blocks hold closures of which age.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>

#include "gc/memory/block_pool.hpp"
#include "gc/spaces/bump_allocator.hpp"
#include "gc/spaces/remembered_set.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// nursery -> aged -> old. The first two are the young generation. A closure gets there by being
/// copied, or by its block changing lists.
struct Generations {
  explicit Generations(BlockPool& pool)
      : supplies{
            {{pool, supply_mutex, {aged, BlockState::young, BlockUse::small, Cohort::aged}},
             {pool, supply_mutex, {old, BlockState::old, BlockUse::small, Cohort::promoted}},
             {pool, supply_mutex, {old, BlockState::old, BlockUse::pinned, Cohort::promoted}}}} {}

  [[nodiscard]] std::size_t young_bytes() const { return nursery.bytes() + aged.bytes(); }

  template <class Visit>
  void for_each_block(Visit&& visit) const {
    for (const BlockList* generation : {&old, &aged, &nursery}) {
      for (const Block& block : *generation) visit(block);
    }
  }

  /// In order of allocation.
  BlockList nursery;
  /// Young survivors.
  BlockList aged;
  BlockList old;

  std::mutex supply_mutex;
  std::array<BlockSupply, 3> supplies;
  BumpAllocator ageing{supplies[0]};
  BumpAllocator promotion{supplies[1]};
  /// Pinned closures have blocks of their own, so that they keep no others from being compacted.
  BumpAllocator pinning{supplies[2]};

  RememberedSet remembered;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
