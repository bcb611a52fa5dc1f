// The descriptors of blocks and chunks. They live off the heap, out of reach of stray stores.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "gc/memory/block_bitmap.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

inline constexpr std::size_t blocks_per_chunk = chunk_size / block_size;
inline constexpr std::size_t words_per_chunk = chunk_size / word_size;

constexpr std::size_t blocks_for(std::size_t bytes) {
  return (bytes + block_size - 1) / block_size;
}

constexpr std::size_t chunks_for(std::size_t bytes) {
  return (bytes + chunk_size - 1) / chunk_size;
}

enum class BlockUse : std::uint8_t {
  free,
  small,       ///< closures that may move
  pinned,      ///< closures that never do
  large,       ///< the first block of one large closure
  large_tail,  ///< its other blocks
  stack,
  handles,
  records,    ///< of identities and resources
  held_back,  ///< vacated, and kept out of use so that stale pointers show
};

/// Blocks whose closures are of a similar age, and so are likely to survive alike.
enum class Cohort : std::uint8_t {
  newest = 0,  ///< the nursery's cohorts go back from here, two for each doubling of age
  oldest_in_nursery = 24,
  aged,
  promoted,  ///< old, and filled since the last major collection
  refilled,  ///< the same, but only in its holes
  settled,   ///< old, and left alone since that collection marked it
};

/// Invariant [walkable]: every run of occupied words is a sequence of whole closures, so the
/// `occupied` bitmap gives closure starts, holes and marks at once.
struct Block {
  Address start;
  Chunk* chunk;
  /// In the list of its generation.
  Block* next;
  /// Among the blocks with holes; or, if large, among those that the tracer has yet to scan.
  Block* next_queued;
  /// In the remembered set, which a block is in exactly when `cards` is not zero.
  Block* next_remembered;
  alignas(8) std::uint64_t cards;
  /// What a large closure takes of its blocks.
  std::size_t large_bytes;
  /// The collection that emptied a block that is held back.
  std::uint64_t vacated_in;
  /// How many blocks were acquired together, starting here.
  std::uint32_t span;
  std::uint32_t pins;
  /// Bit 0 is the lock of the worker that is tracing in it. The rest counts the words that workers
  /// have copied out, here rather than in the chunk because they would fight over that.
  std::uint32_t team_word;
  /// For an observer to number the blocks by. The collector never reads it.
  mutable std::uint32_t observer_index;
  /// The bits set in `occupied`; or, in a block of cells, how many are in use.
  std::uint16_t occupied_words;
  /// Valid while the block is among those with holes.
  std::uint16_t largest_hole_words;
  std::uint16_t hole_words;
  BlockUse use;
  Cohort cohort;
  /// Copying puts a closure before its children. The mutator mostly allocates it after them.
  bool parents_first;
  /// These two are for a large closure: it was allocated pinned, and it has been made shorter since
  /// its blocks were last cut to fit.
  bool is_pinned;
  bool has_shrunk;

  [[nodiscard]] BlockState state() const { return state_of(start); }
  void set_state(BlockState state) const {
    for (std::size_t i = 0; i < span; ++i) state_of(start + i * block_size) = state;
  }

  [[nodiscard]] std::size_t bytes() const { return span * block_size; }
  [[nodiscard]] Address end() const { return start + bytes(); }
  [[nodiscard]] Address address_of_word(std::size_t word) const { return start + word * word_size; }
  /// Whether closures start in this block.
  [[nodiscard]] bool holds_closures() const {
    return use == BlockUse::small || use == BlockUse::pinned || use == BlockUse::large;
  }
  [[nodiscard]] bool can_move() const { return use == BlockUse::small && pins == 0; }

  [[nodiscard]] BlockBitmap occupied() const;
  [[nodiscard]] BlockBitmap remembered() const;
  [[nodiscard]] std::uint16_t& copied_words() const;

  /// What it holds when `words` of its bitmap are set.
  [[nodiscard]] std::size_t bytes_for(std::size_t words) const {
    return use == BlockUse::large && words != 0 ? large_bytes : words * word_size;
  }
  /// What a collection that condemned it has copied out so far, and marked in it.
  [[nodiscard]] std::size_t words_copied_by_all() const { return copied_words() + team_word / 2; }
  [[nodiscard]] std::size_t marked_words() const {
    return has(state(), BlockState::mark) ? occupied().count() : 0;
  }

  /// Records that [from, to) now holds closures. A large closure occupies only its first block.
  void occupy(Address from, Address to) {
    const WordRun run{(from - start) / word_size, std::min(to - start, block_size) / word_size};
    if (run.size() == 0) return;
    occupied().set(run);
    occupied_words = static_cast<std::uint16_t>(occupied_words + run.size());
  }
};

struct Chunk {
  Address start;
  HeapCore* heap;
  /// Bit i is set if block i is free.
  std::uint64_t free_blocks;
  /// The free blocks whose pages have been given back.
  std::uint64_t discarded_blocks;
  /// Out of each block, by the current collection. Kept apart so that it stays in the cache.
  std::array<std::uint16_t, blocks_per_chunk> copied_words;
  std::array<Block, blocks_per_chunk> blocks;
  std::array<std::uint64_t, words_per_chunk / 64> occupied;
  /// The slots in the remembered set.
  alignas(8) std::array<std::uint64_t, words_per_chunk / 64> remembered;
};

static_assert(blocks_per_chunk == 64 && words_per_block <= UINT16_MAX);

constexpr std::size_t word_in_block(Address address) { return address % block_size / word_size; }
constexpr std::size_t word_in_chunk(Address address) { return address % chunk_size / word_size; }
constexpr std::size_t block_in_chunk(Address address) { return address % chunk_size / block_size; }

inline std::uint16_t& Block::copied_words() const {
  return chunk->copied_words[block_in_chunk(start)];
}
inline BlockBitmap Block::occupied() const {
  return BlockBitmap{&chunk->occupied[word_in_chunk(start) / 64]};
}
inline BlockBitmap Block::remembered() const {
  return BlockBitmap{&chunk->remembered[word_in_chunk(start) / 64]};
}

/// A list threaded through one link of the descriptors, so that keeping it cannot fail.
template <Block* Block::*Link>
class BlockChain {
 public:
  class Iterator {
   public:
    explicit Iterator(Block* block) : block_{block} {}
    Block& operator*() const { return *block_; }
    void operator++() { block_ = block_->*Link; }
    friend bool operator==(Iterator, Iterator) = default;

   private:
    Block* block_;
  };

  [[nodiscard]] Iterator begin() const { return Iterator{first_}; }
  [[nodiscard]] Iterator end() const { return Iterator{nullptr}; }
  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Of all the blocks, with the tails of large ones.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  void push_back(Block& block) {
    block.*Link = nullptr;
    (empty() ? first_ : last_->*Link) = &block;
    last_ = &block;
    ++size_;
    bytes_ += block.bytes();
  }

  /// Leaves `other` empty.
  void append(BlockChain& other) {
    if (other.empty()) return;
    (empty() ? first_ : last_->*Link) = other.first_;
    last_ = other.last_;
    size_ += other.size_;
    bytes_ += other.bytes_;
    other = {};
  }

  /// Null if the list is empty.
  Block* pop_front() {
    Block* block = first_;
    if (block != nullptr) {
      first_ = block->*Link;
      --size_;
      bytes_ -= block->bytes();
    }
    return block;
  }

 private:
  Block* first_ = nullptr;
  Block* last_ = nullptr;
  std::size_t size_ = 0;
  std::size_t bytes_ = 0;
};

using BlockList = BlockChain<&Block::next>;
using BlockQueue = BlockChain<&Block::next_queued>;

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
