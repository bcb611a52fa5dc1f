// Bump allocation outside the nursery: for survivors and for pinned closures.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gc/memory/block_pool.hpp"
#include "gc/spaces/hole_index.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Fills the holes that it has been given, then fresh blocks, which join one generation.
class BumpAllocator {
 public:
  struct Destination {
    BlockList& generation;
    BlockState state;
    BlockUse use;
    Cohort cohort;
  };

  BumpAllocator(BlockPool& pool, Destination destination) : pool_{pool}, to_{destination} {}

  /// Returns 0 if no hole fits and no block is to be had under the ceiling.
  [[gnu::always_inline]] Address allocate(std::size_t bytes, Ceiling ceiling) {
    if (cursor_ + bytes > end_ && !move_on(bytes / word_size, ceiling)) [[unlikely]] {
      return 0;
    }
    cursor_ += bytes;
    return cursor_ - bytes;
  }

  /// Brings the current block's bitmap up to date.
  void publish();
  /// Publishes, and puts the rest of the current block among the holes.
  void close();

  void add_holes_of(Block& block) { holes_.add(block); }
  /// For when the blocks are about to be marked afresh or to leave the generation.
  void forget_holes(std::size_t min_hole_words = HoleIndex::worthwhile_words);

  [[nodiscard]] std::size_t hole_bytes() const { return holes_.hole_bytes(); }
  [[nodiscard]] std::uint64_t reused_bytes() const { return reused_bytes_; }

 private:
  bool move_on(std::size_t words, Ceiling ceiling);
  bool enter_hole(std::size_t from_word, std::size_t words);

  Address cursor_ = 0;
  Address end_ = 0;
  /// Closures in [published_, cursor_) are not yet in the bitmap.
  Address published_ = 0;
  Block* block_ = nullptr;
  bool block_is_reused_ = false;
  std::uint64_t reused_bytes_ = 0;
  BlockPool& pool_;
  Destination to_;
  HoleIndex holes_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
