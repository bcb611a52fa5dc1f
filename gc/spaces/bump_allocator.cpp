#include "gc/spaces/bump_allocator.hpp"

#include <algorithm>
#include <utility>

#include "gc/system/annotations.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

Block* BlockSupply::take(std::size_t words, Ceiling ceiling) {
  const std::scoped_lock lock{mutex_};
  Block* block = holes_.take(words);
  if (block == nullptr) {
    block = pool_.acquire(1, to_.use, ceiling);
    if (block == nullptr) return nullptr;
    block->set_state(to_.state);
    to_.generation.push_back(*block);
  }
  block->cohort = block->cohort > Cohort::promoted && block->occupied_words != 0 ? Cohort::refilled
                                                                                 : to_.cohort;
  block->parents_first = to_.use != BlockUse::pinned;
  return block;
}

void BlockSupply::give_back(Block& block, std::size_t reused_bytes) {
  const std::scoped_lock lock{mutex_};
  holes_.add(block);
  reused_bytes_ += reused_bytes;
}

void BumpAllocator::publish() {
  if (block_ == nullptr) return;
  block_->occupy(published_, cursor_);
  if (block_is_reused_) reused_here_ += cursor_ - published_;
  published_ = cursor_;
}

void BumpAllocator::close() {
  if (block_ == nullptr) return;
  publish();
  supply_.give_back(*std::exchange(block_, nullptr), std::exchange(reused_here_, 0));
  cursor_ = end_ = published_ = 0;
}

void BumpAllocator::forget_holes(std::size_t min_hole_words) {
  close();
  supply_.forget_holes(min_hole_words);
}

bool BumpAllocator::move_on(std::size_t words, Ceiling ceiling) {
  words = std::max(words, supply_.holes().min_hole_words());
  publish();
  if (block_ != nullptr && enter_hole((end_ - block_->start) / word_size, words)) return true;
  close();
  block_ = supply_.take(words, ceiling);
  if (block_ == nullptr) return false;
  block_is_reused_ = block_->occupied_words != 0;
  return enter_hole(0, words);
}

bool BumpAllocator::enter_hole(std::size_t from_word, std::size_t words) {
  BlockBitmap::Runs holes = block_->occupied().clear_runs(from_word);
  while (holes != std::default_sentinel && (*holes).size() < words) ++holes;
  if (holes == std::default_sentinel) return false;
  cursor_ = published_ = block_->address_of_word((*holes).begin);
  end_ = block_->address_of_word((*holes).end);
  if (block_is_reused_) mark_in_use(cursor_, end_ - cursor_);
  return true;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
