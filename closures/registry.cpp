#include "closures/registry.hpp"

#include "closures/process/lasting.hpp"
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

Registry& registered_tables() {
  static constinit Lasting<Registry> registry;
  return *registry;
}

Registry& registered_statics() {
  static constinit Lasting<Registry> registry;
  return *registry;
}

}  // namespace thunkery::inline THUNKERY_VARIANT
