// A heap's memory: chunks from the system, handed out as runs of blocks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "closures/side_memory.hpp"
#include "gc/memory/block.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// The most bytes of blocks that may be in use once a request has been met.
enum class Ceiling : std::size_t {};

/// Hands out the lowest free blocks first: a nursery then reuses memory that is still in the
/// cache, and the highest chunks drain and can be given back.
class BlockPool {
 public:
  /// What one chunk costs, with its descriptor.
  static constexpr std::size_t chunk_footprint = chunk_size + sizeof(Chunk);

  /// The bytes of blocks that a footprint can hold.
  static constexpr std::size_t capacity_within(std::size_t footprint) {
    return footprint / chunk_footprint * chunk_size;
  }

  BlockPool(HeapCore& heap, std::size_t max_capacity) : heap_{heap}, max_capacity_{max_capacity} {}
  ~BlockPool();
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;

  /// The first of `count` adjacent blocks, with clear bitmaps and arbitrary contents. Null if
  /// that would pass the ceiling or the pool's limit, or if the system refuses.
  [[nodiscard]] Block* acquire(std::size_t count, BlockUse use, Ceiling ceiling) noexcept;
  /// Requires that none of the run's slots is remembered.
  void release(Block& first) noexcept;

  /// From now on, gives wholly free chunks back while the capacity is above `bytes`.
  void set_target_capacity(std::size_t bytes) noexcept;

  [[nodiscard]] std::size_t used_bytes() const { return used_bytes_; }
  [[nodiscard]] std::size_t capacity() const { return chunks_.size() * chunk_size; }
  [[nodiscard]] std::size_t footprint() const { return chunks_.size() * chunk_footprint; }
  [[nodiscard]] std::size_t peak_footprint() const { return peak_footprint_; }
  /// Where the chunks begin that would not be needed if the lowest `bytes` were full.
  [[nodiscard]] Address first_chunk_beyond(std::size_t bytes) const {
    const std::size_t needed = bytes / chunk_size + (bytes % chunk_size != 0 ? 1 : 0);
    return needed < chunks_.size() ? chunks_[needed]->start : UINTPTR_MAX;
  }
  /// In order of address.
  [[nodiscard]] std::span<Chunk* const> chunks() const { return chunks_; }

 private:
  Address find_run(std::size_t count);
  bool grow(std::size_t count);
  bool adopt(Address start);
  void shrink_to(std::size_t bytes);

  HeapCore& heap_;
  std::size_t max_capacity_;
  std::size_t target_capacity_ = SIZE_MAX;
  std::size_t used_bytes_ = 0;
  std::size_t peak_footprint_ = 0;
  SideVector<Chunk*> chunks_;
  /// No chunk below this address has a free block.
  Address first_free_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
