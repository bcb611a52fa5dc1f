// Setting the marks of one block.
#pragma once

#include <cstddef>

#include "gc/memory/block_bitmap.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Closures that were made together are mostly reached together, one next to another. Their marks
/// gather in registers, so that testing one does not wait for the store that set the last.
class BlockMarker {
 public:
  explicit BlockMarker(BlockBitmap marks) : marks_{marks} {}
  [[gnu::always_inline]] ~BlockMarker() { flush(); }
  BlockMarker(const BlockMarker&) = delete;
  BlockMarker& operator=(const BlockMarker&) = delete;

  /// If this is false, the closure may still be one that try_mark() refuses.
  [[nodiscard]] bool was_marked(std::size_t word) const { return marks_.test(word); }

  /// Requires that was_marked() is false.
  [[gnu::always_inline]] bool try_mark(std::size_t word, std::size_t words) {
    if (word + words == run_.begin) {
      run_.begin = word;
    } else if (word == run_.end) {
      run_.end += words;
    } else if (word - run_.begin < run_.size()) {
      return false;
    } else {
      flush();
      run_ = {word, word + words};
    }
    return true;
  }

 private:
  [[gnu::always_inline]] void flush() const {
    if (run_.size() - 1 < 64) {
      marks_.set_short(run_.begin, run_.size());
    } else if (run_.size() != 0) {
      marks_.set(run_);
    }
  }

  BlockBitmap marks_;
  WordRun run_{0, 0};
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
