// Where each closure was allocated, for `track-allocations`.
#pragma once

#include <cstddef>

#include "closures/process/side_memory.hpp"
#include "gc/weak/watch_list.hpp"
#include "verify/backtrace.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

/// If memory runs out, it only forgets.
class AllocationSites {
 public:
  AllocationSites() = default;
  ~AllocationSites();
  AllocationSites(const AllocationSites&) = delete;
  AllocationSites& operator=(const AllocationSites&) = delete;

  void note_claim(Address start, std::size_t bytes) noexcept;
  /// Finds the closures in what has been claimed. Requires a heap that has been published.
  void resolve_claims() noexcept;
  /// Under `protect`, before each collection.
  void remember_addresses() noexcept;
  void follow_survivors(gc::Extent extent) noexcept;

  /// Null if it is not known.
  [[nodiscard]] const Backtrace* site_of(Address closure) const;

 private:
  /// One check can cover several closures, and need not all be used.
  struct Claim {
    Address start;
    Address end;
    const Backtrace* site;
  };
  struct Record {
    Record* next;
    Value closure;
    const Backtrace* site;
  };

  SideSet<Backtrace> sites_;
  SideVector<Claim> claims_;
  gc::WatchList<Record> records_;
  /// Of the addresses that closures had in blocks that are held back, latest last.
  SideVector<Record> vacated_;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
