#include "gc/weak/resource_table.hpp"

#include <algorithm>
#include <new>

namespace thunkery::inline THUNKERY_VARIANT::gc {

void ResourceTable::release_all() noexcept {
  {
    const std::scoped_lock lock{mutex_};
    records_.drain([&](ResourceRecord& record) { dead_.push(record); });
  }
  release_dead();
}

ResourceRecord* ResourceTable::add(Value closure, void* data, Release* function, Ceiling ceiling) {
  const std::scoped_lock lock{mutex_};
  const Address cell = cells_.acquire(ceiling);
  if (cell == 0) return nullptr;
  auto* record = new (pointer_to<void>(cell)) ResourceRecord{nullptr, closure, data, function, 0};
  records_.add(*record);
  return record;
}

void ResourceTable::declare(ResourceRecord& record, std::uint64_t bytes) {
  const std::scoped_lock lock{mutex_};
  held_ = held_ - record.bytes + bytes;
  if (bytes > record.bytes) {
    declared_since_collection_ += bytes - record.bytes;
  } else {
    // Memory that is given back by hand needs no collection to find it.
    declared_since_collection_ -= std::min(declared_since_collection_, record.bytes - bytes);
  }
  record.bytes = bytes;
}

void ResourceTable::release(ResourceRecord& record) noexcept {
  std::unique_lock lock{mutex_};
  declare(record, 0);
  Release* function = std::exchange(record.release, nullptr);
  lock.unlock();
  if (function != nullptr) function(record.data);
}

std::optional<Extent> ResourceTable::collection_due(std::uint64_t minor_bytes,
                                                    std::uint64_t major_bytes) const {
  const std::scoped_lock lock{mutex_};

  if (held_ > 2 * live_at_last_major_ + major_bytes) return Extent::major;
  if (declared_since_collection_ > minor_bytes) return Extent::minor;
  return std::nullopt;
}

void ResourceTable::sweep(Extent extent) {
  std::uint64_t live = 0;
  records_.sweep(extent, [&](ResourceRecord& record, std::optional<Value> survivor) {
    if (!survivor) return dead_.push(record);
    record.closure = *survivor;
    live += record.bytes;
  });
  traces_old(extent) ? cells_.release_empty_blocks() : cells_.trim();
  declared_since_collection_ = 0;
  if (traces_old(extent)) live_at_last_major_ = live;
}

bool ResourceTable::release_dead() noexcept {
  std::unique_lock lock{mutex_};
  const bool had_dead = has_dead();
  while (const ResourceRecord* dead = dead_.pop()) {
    const ResourceRecord record = *dead;
    cells_.release(address_of(dead));
    held_ -= record.bytes;
    lock.unlock();
    if (record.release != nullptr) record.release(record.data);
    lock.lock();
  }
  return had_dead;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
