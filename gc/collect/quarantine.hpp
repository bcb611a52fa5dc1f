// Vacated blocks that are kept out of use for a while, so that stale pointers show.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

#include "gc/memory/block_pool.hpp"
#include "thunkery/info_table.hpp"
#include "thunkery/options.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// Under `protect`, a held block is inaccessible but intact. Its closures have their headers back,
/// and its `remembered` bitmap marks those that moved. Under `stress` alone it is filled with
/// poison.
class Quarantine {
 public:
  Quarantine(BlockPool& pool, const Options& options);

  /// The most that it holds, unless one collection vacates more than this.
  static std::size_t capacity(const Options& options);

  /// How many freed stable pointers are kept out of use, so that their tokens stay invalid.
  static std::size_t stable_pointers_held(const Options& options);

  /// Whether a small pinned closure should get a block to itself, which can then be protected when
  /// it dies. Only so many live ones can. Any thread may ask.
  bool try_isolate_pinned() {
    return protects_ &&
           isolated_.fetch_add(1, std::memory_order_relaxed) < capacity_ / 2 / block_size;
  }
  /// After a collection, counts those that are left.
  void count_isolated(const BlockList& survivors);

  /// Takes a block in which nothing has stayed.
  void vacate(Block& block, std::uint64_t collection);
  void release_all();

  [[nodiscard]] const BlockList& blocks() const { return held_; }

  struct Ghost {
    Address closure;
    Info info;
    std::uint64_t collection;
    bool was_moved;
  };
  /// The closure that was at an address in a protected block.
  [[nodiscard]] std::optional<Ghost> ghost_at(Address address) const;

 private:
  /// False if it cannot be made accessible again.
  bool release_oldest();

  BlockPool& pool_;
  bool protects_;
  bool keeps_latest_whole_;
  std::size_t capacity_;
  BlockList held_;
  std::atomic<std::size_t> isolated_ = 0;
  mutable std::mutex reading_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
