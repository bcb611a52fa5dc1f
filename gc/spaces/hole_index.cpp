#include "gc/spaces/hole_index.hpp"

#include <algorithm>
#include <span>

namespace thunkery::inline THUNKERY_VARIANT::gc {

void HoleIndex::add(Block& block) {
  if (words_per_block - block.occupied_words < min_hole_words_) return;
  std::size_t largest = 0;
  std::size_t total = 0;
  for (const WordRun hole : block.occupied().clear_runs()) {
    largest = std::max(largest, hole.size());
    total += hole.size() >= min_hole_words_ ? hole.size() : 0;
  }
  if (total == 0) return;
  block.largest_hole_words = static_cast<std::uint16_t>(largest);
  block.hole_words = static_cast<std::uint16_t>(total);
  hole_words_ += total;
  Bin& bin = bins_[std::bit_width(largest)];
  bin.blocks.push_back(block);
  bin.bound = std::max(bin.bound, largest);
}

Block* HoleIndex::take(std::size_t words) {
  for (Bin& bin : std::span{bins_}.subspan(std::bit_width(words))) {
    if (bin.bound < words) continue;
    // Blocks that are too tight go to the back, and a search that fails is not repeated.
    std::size_t largest = 0;
    for (std::size_t left = bin.blocks.size(); left > 0; --left) {
      Block& block = *bin.blocks.pop_front();
      if (block.largest_hole_words >= words) {
        hole_words_ -= block.hole_words;
        return &block;
      }
      largest = std::max<std::size_t>(largest, block.largest_hole_words);
      bin.blocks.push_back(block);
    }
    bin.bound = largest;
  }
  return nullptr;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
