#include "closures/registry.hpp"

#include "closures/process/locks.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

void Registry::add(Address address, std::size_t words) {
  const auto lock = hold(ProcessLock::registries);
  members_[address] = words;
}

std::size_t Registry::words_of(Address address) {
  const auto lock = hold(ProcessLock::registries);
  return members_.at(address);
}

SideVector<std::pair<Address, std::size_t>> Registry::members() {
  const auto lock = hold(ProcessLock::registries);
  return {members_.begin(), members_.end()};
}

bool Registry::look_up(Address address) {
  const auto lock = hold(ProcessLock::registries);
  if (!members_.contains(address)) return false;
  recent(address).store(address, std::memory_order_release);
  return true;
}

// Made on first use and never destroyed, so static constructors and destructors can use a heap.

Registry& registered_tables() {
  static auto* const registry = new Registry;
  return *registry;
}

Registry& registered_statics() {
  static auto* const registry = new Registry;
  return *registry;
}

}  // namespace thunkery::inline THUNKERY_VARIANT
