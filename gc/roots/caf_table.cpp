#include "gc/roots/caf_table.hpp"

#include <utility>

namespace thunkery::inline THUNKERY_VARIANT::gc {

std::uint64_t CafTable::enter(std::size_t index, Value thunk) {
  if (index >= entries_.size()) entries_.resize(index + 1);
  Entry& entry = entries_[index];
  if (!entry.is_listed_young) young_.push_back(index);
  ++entered_;
  return std::exchange(entry, {.value = thunk, .is_entered = true, .is_listed_young = true})
      .reset_in;
}

void CafTable::trace_young(Tracing& tracing) {
  std::erase_if(young_, [&](std::size_t index) {
    Entry& entry = entries_[index];
    // An old thunk stays listed, since a major collection may put its young value in its place.
    entry.is_listed_young = tracing.add_root(entry.value) || !entry.value.is_evaluated();
    return !entry.is_listed_young;
  });
}

std::size_t CafTable::reset_unreached(std::uint64_t collection) {
  const std::size_t before = entered_;
  for (Entry& entry : entries_) {
    if (std::exchange(entry.is_reached, false) || !entry.is_entered) continue;
    entry.value = {};
    entry.is_entered = false;
    entry.reset_in = collection;
    --entered_;
  }
  return before - entered_;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
