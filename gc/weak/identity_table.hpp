// The numbers that identity() has given out, by the address of their closure.
#pragma once

#include <cstddef>
#include <cstdint>

#include "closures/process/side_memory.hpp"
#include "gc/memory/cell_pool.hpp"
#include "gc/weak/watch_list.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// A chained hash table, because a collection must refile what it moves without allocating.
class IdentityTable {
 public:
  struct Record {
    Record* next;
    Record* next_in_bucket;
    Value closure;
    std::uint64_t number;
  };

  explicit IdentityTable(BlockPool& pool)
      : pool_{pool}, cells_{pool, sizeof(Record), BlockUse::records, BlockState::no_closures} {}

  /// Gives a number to a closure that has none. It is even, since an immediate is its own
  /// identity; or 0 if there is no room under the ceiling. Throws std::bad_alloc.
  std::uint64_t add(Value closure, Ceiling ceiling);
  [[nodiscard]] const Record* find(Value closure) const;

  /// Returns how many records it looked at.
  std::size_t sweep(Extent extent);
  void promote_all() { records_.promote_all(); }
  [[nodiscard]] const WatchList<Record>& records() const { return records_; }
  [[nodiscard]] const CellPool& cells() const { return cells_; }

 private:
  static constexpr std::size_t fewest_buckets = 64;

  [[nodiscard]] std::size_t bucket_of(Value closure) const;
  void link(Record& record);
  void unlink(const Record& record);
  void link_all();
  void shrink();
  void resize(std::size_t buckets);

  BlockPool& pool_;
  CellPool cells_;
  WatchList<Record> records_;
  SideVector<Record*> buckets_;
  std::uint64_t last_number_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
