// The resources that have yet to be released, and how they bring collections on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "gc/memory/cell_pool.hpp"
#include "gc/threads/heap_mutex.hpp"
#include "gc/weak/watch_list.hpp"
#include "thunkery/resource.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

struct ResourceRecord {
  ResourceRecord* next;
  Value closure;
  void* data;
  /// Null once it has been called.
  Release* release;
  std::uint64_t bytes;
};

class ResourceTable {
 public:
  /// It locks `mutex` itself, so that no release function is called with that held.
  ResourceTable(BlockPool& pool, HeapMutex& mutex)
      : mutex_{mutex},
        cells_{pool, sizeof(ResourceRecord), BlockUse::records, BlockState::no_closures} {}
  ResourceTable(const ResourceTable&) = delete;
  ResourceTable& operator=(const ResourceTable&) = delete;

  /// Null if there is no room under the ceiling.
  ResourceRecord* add(Value closure, void* data, Release* function, Ceiling ceiling);
  void declare(ResourceRecord& record, std::uint64_t bytes);
  void release(ResourceRecord& record) noexcept;

  /// The collection that what has been declared calls for, if any: one is worth running to find
  /// that many bytes.
  [[nodiscard]] std::optional<Extent> collection_due(std::uint64_t minor_bytes,
                                                     std::uint64_t major_bytes) const;
  /// Only queues the dead: the embedder's code never runs in a collection.
  void sweep(Extent extent);
  void promote_all() { records_.promote_all(); }
  [[nodiscard]] bool has_dead() const { return !dead_.empty(); }
  /// False if there were none.
  bool release_dead() noexcept;
  /// For the end of the heap.
  void release_all() noexcept;

  [[nodiscard]] const CellPool& cells() const { return cells_; }
  [[nodiscard]] std::uint64_t held_bytes() const { return held_; }
  [[nodiscard]] const WatchList<ResourceRecord>& records() const { return records_; }

 private:
  HeapMutex& mutex_;
  CellPool cells_;
  WatchList<ResourceRecord> records_;
  IntrusiveList<ResourceRecord> dead_;

  std::uint64_t held_ = 0;
  std::uint64_t declared_since_collection_ = 0;
  std::uint64_t live_at_last_major_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
