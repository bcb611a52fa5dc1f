// The old blocks that have holes worth filling.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "gc/memory/block.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Files blocks by their largest hole, so that a request never tries a block that is too tight.
class HoleIndex {
 public:
  /// A smaller hole costs more time to move to than it saves, unless memory is short.
  static constexpr std::size_t worthwhile_words = 16;
  static constexpr std::size_t tiny_words = 2;

  explicit HoleIndex(std::size_t min_hole_words = worthwhile_words)
      : min_hole_words_{min_hole_words} {}

  [[nodiscard]] std::size_t min_hole_words() const { return min_hole_words_; }

  /// Files the block if it has a hole.
  void add(Block& block);
  /// A block with a hole of `words`, preferring the tightest. Null if there is none.
  Block* take(std::size_t words);

  [[nodiscard]] std::size_t hole_bytes() const { return hole_words_ * word_size; }

 private:
  struct Bin {
    BlockQueue blocks;
    /// No block here has a larger hole.
    std::size_t bound = 0;
  };

  /// Bin i holds the blocks whose largest hole has i bits in its size.
  std::array<Bin, std::bit_width(words_per_block) + 1> bins_;
  std::size_t min_hole_words_;
  std::size_t hole_words_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
