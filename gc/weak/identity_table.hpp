// The numbers that identity() has given out, by the address of their closure.
#pragma once

#include <cstddef>
#include <cstdint>
#include "closures/side_memory.hpp"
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

  IdentityTable() = default;
  ~IdentityTable();
  IdentityTable(const IdentityTable&) = delete;
  IdentityTable& operator=(const IdentityTable&) = delete;

  /// Even, since an immediate is its own identity. Throws std::bad_alloc.
  std::uint64_t number_of(Value closure);
  [[nodiscard]] const Record* find(Value closure) const;

  /// Returns how many records it looked at.
  std::size_t sweep(Extent extent);
  void promote_all() { records_.promote_all(); }
  [[nodiscard]] const WatchList<Record>& records() const { return records_; }

 private:
  [[nodiscard]] std::size_t bucket_of(Value closure) const;
  void link(Record& record);
  void unlink(const Record& record);
  void resize(std::size_t buckets);

  WatchList<Record> records_;
  SideVector<Record*> buckets_;
  std::size_t size_ = 0;
  std::uint64_t last_number_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
