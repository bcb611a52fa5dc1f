// One bit for each word of a block.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>

#include "thunkery/detail/chunk_map.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

using detail::block_size;
using detail::BlockState;
using detail::chunk_size;
using detail::max_small_size;
using detail::state_of;

inline constexpr std::size_t words_per_block = block_size / word_size;

template <class Visit>
[[gnu::always_inline]] inline void for_each_bit(std::uint64_t bits, Visit&& visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<std::size_t>(std::countr_zero(bits)));
}

/// Words [begin, end) of a block.
struct WordRun {
  std::size_t begin;
  std::size_t end;
  [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// A view of a block's part of one of its chunk's bitmaps.
class BlockBitmap {
 public:
  static constexpr std::size_t cell_count = words_per_block / 64;

  explicit BlockBitmap(std::uint64_t* cells) : cells_{cells} {}

  [[nodiscard]] std::uint64_t& cell(std::size_t index) const { return cells_[index]; }
  [[nodiscard]] bool test(std::size_t word) const {
    return (cells_[word / 64] >> word % 64 & 1U) != 0;
  }
  void set(std::size_t word) const { cells_[word / 64] |= std::uint64_t{1} << word % 64; }
  void reset(std::size_t word) const { cells_[word / 64] &= ~(std::uint64_t{1} << word % 64); }
  void clear() const { std::fill_n(cells_, cell_count, 0); }

  [[nodiscard]] std::size_t count() const {
    std::size_t total = 0;
    for (std::size_t i = 0; i < cell_count; ++i) {
      // Most cells are empty or full, and counting bits is a call on baseline x86-64.
      const std::uint64_t bits = cells_[i];
      total +=
          static_cast<unsigned>(bits + 1 <= 1 ? static_cast<int>(bits & 64U) : std::popcount(bits));
    }
    return total;
  }

  /// Sets from 1 to 64 bits.
  [[gnu::always_inline]] void set_short(std::size_t first, std::size_t count) const {
    const std::uint64_t run = UINT64_MAX >> (64 - count);
    cells_[first / 64] |= run << first % 64;
    if (first % 64 + count > 64) [[unlikely]] {
      cells_[first / 64 + 1] |= run >> (64 - first % 64);
    }
  }

  /// Requires a run that is not empty.
  void set(WordRun run) const {
    const std::size_t first = run.begin / 64;
    const std::size_t last = (run.end - 1) / 64;
    const std::uint64_t head = UINT64_MAX << run.begin % 64;
    const std::uint64_t tail = UINT64_MAX >> (63 - (run.end - 1) % 64);
    if (first == last) {
      cells_[first] |= head & tail;
      return;
    }
    cells_[first] |= head;
    std::fill(cells_ + first + 1, cells_ + last, UINT64_MAX);
    cells_[last] |= tail;
  }

  /// The runs of set, or of clear, bits at or after a word. Each is looked for when it is reached.
  class Runs {
   public:
    Runs(std::uint64_t* cells, std::size_t from, std::uint64_t flip)
        : cells_{cells}, flip_{flip}, run_{from, from} {
      ++*this;
    }

    [[nodiscard]] Runs begin() const { return *this; }
    [[nodiscard]] static std::default_sentinel_t end() { return {}; }
    bool operator==(std::default_sentinel_t /*end*/) const { return run_.size() == 0; }
    WordRun operator*() const { return run_; }
    void operator++() {
      run_.begin = BlockBitmap{cells_}.find(run_.end, flip_);
      run_.end = BlockBitmap{cells_}.find(run_.begin, ~flip_);
    }

   private:
    std::uint64_t* cells_;
    std::uint64_t flip_;
    WordRun run_;
  };
  [[nodiscard]] Runs set_runs() const { return {cells_, 0, 0}; }
  [[nodiscard]] Runs clear_runs(std::size_t from = 0) const { return {cells_, from, UINT64_MAX}; }
  [[nodiscard]] std::size_t first_set() const { return find(0, 0); }

 private:
  /// The first bit at or after `from` that is set once flipped.
  [[nodiscard]] std::size_t find(std::size_t from, std::uint64_t flip) const {
    std::uint64_t wanted = UINT64_MAX << from % 64;
    for (std::size_t index = from / 64; index < cell_count; ++index, wanted = UINT64_MAX) {
      const std::uint64_t bits = (cells_[index] ^ flip) & wanted;
      if (bits != 0) return index * 64 + static_cast<std::size_t>(std::countr_zero(bits));
    }
    return words_per_block;
  }

  std::uint64_t* cells_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
