// The values that CAFs have in one heap.
#pragma once

#include <cstddef>

#include "closures/process/side_memory.hpp"
#include "gc/roots/tracing.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

class CafTable {
 public:
  struct Entry {
    /// The heap's copy of the thunk, or what that has become.
    Value value;
    bool is_entered = false;
    /// By the current major collection.
    bool is_reached = false;
    bool is_listed_young = false;
    /// The collection that last reset it, or 0.
    std::uint64_t reset_in = 0;
  };

  /// Null unless the CAF has been entered since it was last reset.
  [[nodiscard]] Entry* find(std::size_t index) {
    return index < entries_.size() && entries_[index].is_entered ? &entries_[index] : nullptr;
  }
  /// Returns the collection that last reset it, or 0. Throws std::bad_alloc.
  std::uint64_t enter(std::size_t index, Value thunk);
  [[nodiscard]] bool any_entered() const { return entered_ != 0; }

  /// A minor collection takes them all to be reachable.
  void trace_young(Tracing& tracing);
  /// Ends a major collection by resetting those that it did not reach. Returns how many.
  std::size_t reset_unreached(std::uint64_t collection);

  [[nodiscard]] std::span<Entry> entries() { return entries_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  SideVector<Entry> entries_;
  /// Those whose values may be young. Nothing is added during a collection.
  SideVector<std::size_t> young_;
  std::size_t entered_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
