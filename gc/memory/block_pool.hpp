// A heap's memory: chunks from the system, handed out as runs of blocks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "closures/process/side_memory.hpp"
#include "gc/memory/block.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// The most bytes of blocks that may be in use once a request has been met.
enum class Ceiling : std::size_t {};

constexpr std::size_t bytes_under(Ceiling ceiling) { return static_cast<std::size_t>(ceiling); }

/// One mutator's share of the chunks: each whose number is `index` modulo `count`. A block that
/// goes back to the thread that filled it last is still in that processor's cache.
struct Lane {
  std::size_t index = 0;
  std::size_t count = 1;
  /// No chunk of the lane below this has a free block.
  Address from = 0;
};

/// Hands out the lowest free blocks first, so that a nursery reuses memory that is still in the
/// cache, and use gathers in as few chunks as it can.
class BlockPool {
 public:
  /// What one chunk costs, with its descriptor.
  static constexpr std::size_t chunk_footprint = chunk_size + sizeof(Chunk);

  /// The rest of an empty heap: its work list, and the first block's worth of its side tables.
  static constexpr std::size_t fixed_footprint = (word_size == 8 ? 10 : 13) * block_size;

  /// For steps to end in and for handlers, and then for the frames that are frozen.
  static constexpr std::size_t least_reserve = 11 * block_size;

  /// The bytes of blocks that a footprint can hold. The last chunk need not all be resident.
  static constexpr std::size_t capacity_within(std::size_t footprint) {
    const std::size_t chunks = (footprint - fixed_footprint) / chunk_footprint;
    const std::size_t left = (footprint - fixed_footprint) % chunk_footprint;
    return chunks * chunk_size + (left - std::min(left, sizeof(Chunk))) / block_size * block_size;
  }

  /// Only a request whose ceiling is above `reserve_from` may take the reserve.
  BlockPool(HeapCore& heap, Ceiling max_capacity, Ceiling reserve_from, Ceiling target)
      : heap_{heap}, max_capacity_{bytes_under(max_capacity)}, reserve_from_{reserve_from} {
    set_target(target);
  }
  ~BlockPool();
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;

  /// The first of `count` adjacent blocks, with clear bitmaps and arbitrary contents. Null if
  /// that would pass the ceiling or the pool's limit, or if the system refuses.
  [[nodiscard]] Block* acquire(std::size_t count, BlockUse use, Ceiling ceiling,
                               Lane* preferred = nullptr) noexcept;
  /// Requires that none of the run's slots is remembered.
  void release(Block& first) noexcept;
  /// The same for all but the first `count` blocks of a run, which must be in no list.
  void release_tail(Block& first, std::size_t count) noexcept;

  /// Has the reserve mapped beyond `wanted` more bytes, so that it is there if the system refuses.
  [[nodiscard]] bool map_reserve(std::size_t wanted = 0) noexcept;

  /// From now on, free memory goes back to the system while more than this is resident: whole
  /// chunks first, then the free blocks of chunks that large or pinned closures hold on to.
  void set_target(Ceiling target) noexcept;

  /// The next collection will come at `trigger` and want that much more, so a helper may fault it
  /// all in ahead.
  void expect(Ceiling trigger, std::size_t to_space_bytes);

  /// Leaves no free block resident.
  void give_back_all() noexcept;

  /// A table off the heap has changed its size. Free blocks make way for it.
  void charge(std::size_t bytes_before, std::size_t bytes_now) noexcept;

  [[nodiscard]] std::size_t used_bytes() const { return used_bytes_; }
  [[nodiscard]] std::size_t side_bytes() const { return side_bytes_ / block_size * block_size; }
  /// What counts against a ceiling. Scattered closures can hold more chunks than the limit would
  /// fill, and the descriptors of those take the place of blocks.
  [[nodiscard]] std::size_t charged_bytes() const {
    const std::size_t surplus =
        chunks_.size() - std::min(chunks_.size(), chunks_for(max_capacity_));
    return used_bytes_ + side_bytes() + blocks_for(surplus * sizeof(Chunk)) * block_size;
  }
  [[nodiscard]] bool stays_under(Ceiling ceiling, std::size_t more_bytes = 0) const {
    return charged_bytes() + more_bytes <= bytes_under(ceiling);
  }
  [[nodiscard]] std::size_t footprint() const {
    return fixed_footprint + resident_bytes_ + side_bytes() + chunks_.size() * sizeof(Chunk);
  }
  /// Whether the latest attempt to map chunks failed.
  [[nodiscard]] bool system_refused() const { return system_refused_; }
  [[nodiscard]] std::size_t peak_footprint() const { return peak_footprint_; }
  /// Where the chunks begin that would not be needed if the lowest `bytes` were full.
  [[nodiscard]] Address first_chunk_beyond(std::size_t bytes) const {
    const std::size_t needed = chunks_for(bytes);
    return needed < chunks_.size() ? chunks_[needed]->start : UINTPTR_MAX;
  }
  /// In order of address.
  [[nodiscard]] std::span<Chunk* const> chunks() const { return chunks_; }

 private:
  static constexpr std::size_t footprint_of(std::size_t capacity) {
    return fixed_footprint + capacity + chunks_for(capacity) * sizeof(Chunk);
  }

  Address find_run(std::size_t count);
  Address find_in_lane(Lane& lane);
  /// Returns where they start, or 0.
  Address grow(std::size_t count);
  bool grow_ahead(std::size_t most_chunks);
  void stop_faulting_in();
  bool adopt(Address start);
  void take(Block& block, BlockUse use);
  [[nodiscard]] bool holds_too_much() const;
  /// Whether it is free, and the reserve is mapped without it.
  [[nodiscard]] bool is_surplus(const Chunk& chunk) const;
  void shrink();
  void release_chunk(std::size_t index);
  void discard_free_blocks(Chunk& chunk);

  HeapCore& heap_;
  std::size_t max_capacity_;
  std::size_t max_footprint_ = footprint_of(max_capacity_);
  Ceiling reserve_from_;
  std::size_t target_footprint_ = 0;
  /// Of every block that has not been discarded. With huge pages, a first touch brings in all.
  std::size_t resident_bytes_ = 0;
  std::size_t used_bytes_ = 0;
  std::size_t side_bytes_ = 0;
  std::size_t peak_footprint_ = fixed_footprint;
  std::size_t expected_bytes_ = 0;
  /// To-space is mapped once this much is in use.
  std::size_t to_space_due_ = SIZE_MAX;
  bool is_faulting_in_ = false;
  bool system_refused_ = false;
  SideVector<Chunk*> chunks_;
  /// No chunk below this address has a free block.
  Address first_free_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
