// The memory that the embedder has asked to have scanned conservatively.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "closures/process/side_memory.hpp"
#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {

struct AddressRange {
  Address begin = 0;
  Address end = 0;

  [[nodiscard]] bool contains(Address address) const { return address >= begin && address < end; }
  [[nodiscard]] std::size_t bytes() const { return end - begin; }
};

/// Any thread may use it, whatever other lock it holds.
class NativeRanges {
 public:
  /// Returns the key that the next two take.
  std::size_t add(AddressRange range) {
    const std::scoped_lock lock{mutex_};
    entries_.emplace(++last_key_, Entry{range, range.begin});
    return last_key_;
  }
  void remove(std::size_t key) {
    const std::scoped_lock lock{mutex_};
    entries_.erase(key);
  }
  void skip_below(std::size_t key, Address address) {
    const std::scoped_lock lock{mutex_};
    const auto found = entries_.find(key);
    if (found == entries_.end()) return;
    Entry& entry = found->second;
    entry.first_in_use = std::clamp(address, entry.range.begin, entry.range.end);
  }

  /// In the child of a fork. False if another thread was changing them, and they are now forgotten.
  bool recover_from_fork() {
    if (const std::unique_lock lock{mutex_, std::try_to_lock}) return true;
    std::construct_at(this);
    return false;
  }

  [[nodiscard]] bool has_one_made_by(std::thread::id thread) const {
    const std::scoped_lock lock{mutex_};
    return std::any_of(entries_.begin(), entries_.end(),
                       [&](const auto& entry) { return entry.second.maker == thread; });
  }
  [[nodiscard]] std::optional<AddressRange> around(Address address) const {
    const std::scoped_lock lock{mutex_};
    for (const auto& [key, entry] : entries_) {
      if (entry.range.contains(address)) return entry.range;
    }
    return std::nullopt;
  }
  /// Calls `visit(AddressRange)` with the part of each that is in use.
  void for_each(auto visit) const {
    const std::scoped_lock lock{mutex_};
    for (const auto& [key, entry] : entries_)
      visit(AddressRange{entry.first_in_use, entry.range.end});
  }

 private:
  struct Entry {
    AddressRange range;
    Address first_in_use;
    std::thread::id maker = std::this_thread::get_id();
  };

  mutable std::mutex mutex_;
  std::map<std::size_t, Entry, std::less<>, SideAllocator<std::pair<const std::size_t, Entry>>>
      entries_;
  std::size_t last_key_ = 0;
};

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
