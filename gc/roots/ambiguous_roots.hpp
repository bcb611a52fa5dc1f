// The closures that words of native memory may point into.
#pragma once

#include <span>

#include "closures/process/side_memory.hpp"
#include "gc/memory/block_pool.hpp"
#include "gc/spaces/extent.hpp"
#include "gc/threads/native_ranges.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

/// A word counts only if it points into a closure that its block's `occupied` bitmap still has.
/// No collection has freed such a closure, dead or not, so all its fields are current. A stale word
/// can therefore keep garbage alive, but cannot bring back what was freed.
class AmbiguousRoots {
 public:
  explicit AmbiguousRoots(const BlockPool& pool) : pool_{pool} {}

  // For one collection, in this order. The first three may throw, and change nothing in the heap.
  void begin(Extent extent, bool wants_statics);
  void scan(AddressRange range);
  /// Requires a heap that has been published.
  void find_closures();
  /// Their blocks are marked in place between these two.
  void pin() noexcept;
  void unpin() noexcept;

  /// What the latest collection found. Each has a tag even if it is a thunk, so that the tracer
  /// keeps the closure itself and not its value.
  [[nodiscard]] std::span<Value> closures() { return closures_; }
  [[nodiscard]] std::span<const Value> closures() const { return closures_; }
  /// Through these a local variable keeps the value of a CAF.
  [[nodiscard]] std::span<Value> statics() { return statics_; }
  [[nodiscard]] std::size_t table_bytes() const {
    return candidates_.capacity() * sizeof(Address) +
           (closures_.capacity() + statics_.capacity()) * sizeof(Value);
  }
  [[nodiscard]] std::size_t scanned_bytes() const { return scanned_bytes_; }

 private:
  using Candidate = SideVector<Address>::const_iterator;

  void consider(Address address);
  /// Returns the first candidate that is beyond the block.
  Candidate find_in(const Block& block, Candidate next);

  const BlockPool& pool_;
  BlockState wanted_ = BlockState::young;
  bool wants_statics_ = false;
  SideVector<Address> candidates_;
  SideVector<Value> closures_;
  SideVector<Value> statics_;
  std::size_t scanned_bytes_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
