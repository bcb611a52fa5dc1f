// A heap's memory: chunks from the system, handed out as runs of blocks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "closures/side_memory.hpp"
#include "gc/memory/block.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// The most bytes of blocks that may be in use once a request has been met.
enum class Ceiling : std::size_t {};

constexpr std::size_t bytes_under(Ceiling ceiling) { return static_cast<std::size_t>(ceiling); }

/// Hands out the lowest free blocks first, so that a nursery reuses memory that is still in the
/// cache, and use gathers in as few chunks as it can.
class BlockPool {
 public:
  /// What one chunk costs, with its descriptor.
  static constexpr std::size_t chunk_footprint = chunk_size + sizeof(Chunk);

  /// For an overdraft, and then for the frames that are frozen.
  static constexpr std::size_t least_reserve = 6 * block_size;

  /// The bytes of blocks that a footprint can hold.
  static constexpr std::size_t capacity_within(std::size_t footprint) {
    return footprint / chunk_footprint * chunk_size;
  }

  /// Only a request whose ceiling is above `reserve_from` may take the reserve.
  BlockPool(HeapCore& heap, Ceiling max_capacity, Ceiling reserve_from, Ceiling target)
      : heap_{heap},
        max_footprint_{bytes_under(max_capacity) / chunk_size * chunk_footprint},
        reserve_from_{reserve_from} {
    set_target(target);
  }
  ~BlockPool();
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;

  /// The first of `count` adjacent blocks, with clear bitmaps and arbitrary contents. Null if
  /// that would pass the ceiling or the pool's limit, or if the system refuses.
  [[nodiscard]] Block* acquire(std::size_t count, BlockUse use, Ceiling ceiling) noexcept;
  /// Requires that none of the run's slots is remembered.
  void release(Block& first) noexcept;

  /// Has the reserve mapped beyond `wanted` more bytes, so that it is there if the system refuses.
  [[nodiscard]] bool map_reserve(std::size_t wanted = 0) noexcept;

  /// From now on, free memory goes back to the system while more than this is resident: whole
  /// chunks first, then the free blocks of chunks that large or pinned closures hold on to.
  void set_target(Ceiling target) noexcept;

  [[nodiscard]] std::size_t used_bytes() const { return used_bytes_; }
  /// What counts against a ceiling. Scattered closures can hold more chunks than the limit would
  /// fill, and the descriptors of those take the place of blocks.
  [[nodiscard]] std::size_t charged_bytes() const {
    const std::size_t surplus =
        chunks_.size() - std::min(chunks_.size(), max_footprint_ / chunk_footprint);
    return used_bytes_ + blocks_for(surplus * sizeof(Chunk)) * block_size;
  }
  [[nodiscard]] std::size_t footprint() const {
    return resident_bytes_ + chunks_.size() * sizeof(Chunk);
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
  Address find_run(std::size_t count);
  bool grow(std::size_t count);
  bool adopt(Address start);
  void take(Block& block, BlockUse use);
  [[nodiscard]] bool holds_too_much() const;
  void shrink();
  void discard_free_blocks(Chunk& chunk);

  HeapCore& heap_;
  std::size_t max_footprint_;
  Ceiling reserve_from_;
  std::size_t target_footprint_ = 0;
  /// Of every block that has not been discarded. With huge pages, a first touch brings in all.
  std::size_t resident_bytes_ = 0;
  std::size_t used_bytes_ = 0;
  std::size_t peak_footprint_ = 0;
  bool system_refused_ = false;
  SideVector<Chunk*> chunks_;
  /// No chunk below this address has a free block.
  Address first_free_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
