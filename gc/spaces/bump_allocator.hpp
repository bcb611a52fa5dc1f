// Bump allocation outside the nursery: for survivors and for pinned closures.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>

#include "gc/memory/block_pool.hpp"
#include "gc/spaces/hole_index.hpp"
#include "thunkery/detail/claim.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Gives out the blocks with holes that it has been given, then fresh blocks, which join one
/// generation. The workers of a collection share it.
class BlockSupply {
 public:
  struct Destination {
    BlockList& generation;
    BlockState state;
    BlockUse use;
    Cohort cohort;
  };

  /// `mutex` guards the pool against the other supplies.
  BlockSupply(BlockPool& pool, std::mutex& mutex, Destination destination)
      : pool_{pool}, mutex_{mutex}, to_{destination} {}

  /// A block with a hole of `words`. Null if none is to be had under the ceiling.
  Block* take(std::size_t words, Ceiling ceiling);
  /// `reused_bytes` were put in the holes that it had when it was taken.
  void give_back(Block& block, std::size_t reused_bytes);

  // The rest is for one thread.
  void add_holes_of(Block& block) { holes_.add(block); }
  void forget_holes(std::size_t min_hole_words) { holes_ = HoleIndex{min_hole_words}; }
  [[nodiscard]] const HoleIndex& holes() const { return holes_; }
  [[nodiscard]] std::uint64_t reused_bytes() const { return reused_bytes_; }

 private:
  BlockPool& pool_;
  std::mutex& mutex_;
  Destination to_;
  HoleIndex holes_;
  std::uint64_t reused_bytes_ = 0;
};

/// One thread's way through the holes of a supply's blocks.
class BumpAllocator {
 public:
  explicit BumpAllocator(BlockSupply& supply) : supply_{supply} {}

  /// Returns 0 if no hole fits and no block is to be had under the ceiling.
  [[gnu::always_inline]] Address allocate(std::size_t bytes, Ceiling ceiling) {
    if (cursor_ + bytes > end_ && !move_on(bytes / word_size, ceiling)) [[unlikely]] {
      return 0;
    }
    cursor_ += bytes;
    return cursor_ - bytes;
  }

  /// The same for one closure, which is padded only if it would otherwise be misaligned.
  [[gnu::always_inline]] Address allocate_closure(std::size_t words, Alignment alignment,
                                                  Ceiling ceiling) {
    const Address room = allocate(detail::room_for(words, alignment), ceiling);
    if (room == 0 || !detail::needs_padding(alignment)) return room;
    const Address start = detail::align_within(room, words, alignment);
    cursor_ = start + words * word_size;
    return start;
  }

  /// Brings the current block's bitmap up to date.
  void publish();
  /// Publishes, and puts the rest of the current block among the holes.
  void close();

  void add_holes_of(Block& block) { supply_.add_holes_of(block); }
  /// For when the blocks are about to be marked afresh or to leave the generation.
  void forget_holes(std::size_t min_hole_words = HoleIndex::worthwhile_words);

  [[nodiscard]] BlockSupply& supply() const { return supply_; }
  [[nodiscard]] std::size_t hole_bytes() const { return supply_.holes().hole_bytes(); }
  [[nodiscard]] std::uint64_t reused_bytes() const { return supply_.reused_bytes() + reused_here_; }

 private:
  bool move_on(std::size_t words, Ceiling ceiling);
  bool enter_hole(std::size_t from_word, std::size_t words);

  Address cursor_ = 0;
  Address end_ = 0;
  /// Closures in [published_, cursor_) are not yet in the bitmap.
  Address published_ = 0;
  Block* block_ = nullptr;
  bool block_is_reused_ = false;
  std::size_t reused_here_ = 0;
  BlockSupply& supply_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
