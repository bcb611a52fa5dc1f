#include "gc/spaces/hole_index.hpp"

#include <algorithm>

namespace thunkery::inline THUNKERY_VARIANT::gc {

void HoleIndex::add(Block& block) {
  if (words_per_block - block.occupied_words < min_hole_words_) return;
  const BlockBitmap occupied = block.occupied();
  std::size_t largest = 0;
  std::size_t total = 0;
  for (WordRun hole = occupied.next_clear_run(0); hole.size() != 0;
       hole = occupied.next_clear_run(hole.end)) {
    largest = std::max(largest, hole.size());
    total += hole.size() >= min_hole_words_ ? hole.size() : 0;
  }
  if (total == 0) return;
  block.largest_hole_words = static_cast<std::uint16_t>(largest);
  block.hole_words = static_cast<std::uint16_t>(total);
  hole_words_ += total;
  bins_[std::bit_width(largest)].push_back(block);
}

Block* HoleIndex::take(std::size_t words) {
  for (std::size_t bin = std::bit_width(words); bin < bins_.size(); ++bin) {
    const Block* first = bins_[bin].front();
    if (first == nullptr || first->largest_hole_words < words) continue;
    hole_words_ -= first->hole_words;
    return bins_[bin].pop_front();
  }
  return nullptr;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
