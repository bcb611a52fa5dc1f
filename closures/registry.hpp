// The process-wide sets of info pointers and of static closures.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>

#include "closures/side_memory.hpp"
#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// A set of addresses that any thread may extend or query. It never reads through them.
class Registry {
 public:
  void add(Address address);

  [[nodiscard]] bool contains(Address address) {
    return address != 0 &&
           (recent(address).load(std::memory_order_acquire) == address || look_up(address));
  }

  [[nodiscard]] SideVector<Address> members();

 private:
  bool look_up(Address address);
  std::atomic<Address>& recent(Address address) { return recent_[address / 16 % recent_.size()]; }

  /// Members that were asked about, so that the verifier seldom takes the lock.
  std::array<std::atomic<Address>, 2048> recent_{};
  std::mutex mutex_;
  SideSet<Address> members_;
};

Registry& registered_tables();
Registry& registered_statics();

}  // namespace thunkery::inline THUNKERY_VARIANT
