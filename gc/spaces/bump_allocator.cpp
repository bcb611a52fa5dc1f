#include "gc/spaces/bump_allocator.hpp"

#include <algorithm>

namespace thunkery::inline THUNKERY_VARIANT::gc {

void BumpAllocator::publish() {
  if (block_ == nullptr) return;
  block_->occupy(published_, cursor_);
  if (block_is_reused_) reused_bytes_ += cursor_ - published_;
  published_ = cursor_;
}

void BumpAllocator::close() {
  if (block_ == nullptr) return;
  publish();
  holes_.add(*block_);
  block_ = nullptr;
  cursor_ = end_ = published_ = 0;
}

void BumpAllocator::forget_holes(std::size_t min_hole_words) {
  close();
  holes_ = HoleIndex{min_hole_words};
}

bool BumpAllocator::move_on(std::size_t words, Ceiling ceiling) {
  words = std::max(words, holes_.min_hole_words());
  publish();
  if (block_ != nullptr && enter_hole((end_ - block_->start) / word_size, words)) return true;
  close();

  block_ = holes_.take(words);
  block_is_reused_ = block_ != nullptr;
  if (block_ == nullptr) {
    block_ = pool_.acquire(1, to_.use, ceiling);
    if (block_ == nullptr) return false;
    block_->set_state(to_.state);
    to_.generation.push_back(*block_);
  }
  block_->cohort = to_.cohort;
  block_->parents_first = to_.use != BlockUse::pinned;
  return enter_hole(0, words);
}

bool BumpAllocator::enter_hole(std::size_t from_word, std::size_t words) {
  const BlockBitmap occupied = block_->occupied();
  for (WordRun hole = occupied.next_clear_run(from_word); hole.size() != 0;
       hole = occupied.next_clear_run(hole.end)) {
    if (hole.size() < words) continue;
    cursor_ = published_ = block_->address_of_word(hole.begin);
    end_ = block_->address_of_word(hole.end);
    return true;
  }
  return false;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
