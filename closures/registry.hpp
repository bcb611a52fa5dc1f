// The process-wide sets of info pointers and of static closures.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

#include "closures/process/side_memory.hpp"
#include "thunkery/value.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// A set of addresses that any thread may extend or query. It never reads through them.
class Registry {
 public:
  /// `words` is the size of a static, which is kept where a stray write cannot change it.
  void add(Address address, std::size_t words = 0);

  [[nodiscard]] bool contains(Address address) {
    return address != 0 &&
           (recent(address).load(std::memory_order_acquire) == address || look_up(address));
  }

  /// Requires a member.
  [[nodiscard]] std::size_t words_of(Address address);
  [[nodiscard]] SideVector<std::pair<Address, std::size_t>> members();

 private:
  bool look_up(Address address);
  std::atomic<Address>& recent(Address address) { return recent_[address / 16 % recent_.size()]; }

  /// Members that were asked about, so that the verifier seldom takes the lock.
  std::array<std::atomic<Address>, 2048> recent_{};
  SideMap<Address, std::size_t> members_;
};

Registry& registered_tables();
Registry& registered_statics();

}  // namespace thunkery::inline THUNKERY_VARIANT
