#include "gc/weak/identity_table.hpp"

#include <algorithm>
#include <bit>
#include <new>

namespace thunkery::inline THUNKERY_VARIANT::gc {

std::uint64_t IdentityTable::add(Value closure, Ceiling ceiling) {
  const std::size_t wanted = std::max(2 * buckets_.size(), fewest_buckets);
  // Without room for more buckets, the chains grow longer.
  if (buckets_.empty() ||
      (cells_.in_use() >= buckets_.size() && pool_.stays_under(ceiling, wanted * sizeof(void*)))) {
    resize(wanted);
  }
  const Address cell = cells_.acquire(ceiling);
  if (cell == 0) return 0;
  Record& record =
      *new (pointer_to<void>(cell)) Record{nullptr, nullptr, closure, last_number_ + 2};
  link(record);
  records_.add(record);
  return last_number_ = record.number;
}

const IdentityTable::Record* IdentityTable::find(Value closure) const {
  const Record* record = buckets_.empty() ? nullptr : buckets_[bucket_of(closure)];
  while (record != nullptr && record->closure != closure) record = record->next_in_bucket;
  return record;
}

std::size_t IdentityTable::sweep(Extent extent) {
  std::size_t examined = 0;
  records_.sweep(extent, [&](Record& record, std::optional<Value> survivor) {
    ++examined;
    if (survivor == record.closure) return;
    unlink(record);
    if (survivor) {
      record.closure = *survivor;
      link(record);
    } else {
      cells_.release(address_of(&record));
    }
  });
  traces_old(extent) ? shrink() : cells_.trim();
  return examined;
}

// Neighbours in a page are neighbours here, since they are mostly used and moved together.
std::size_t IdentityTable::bucket_of(Value closure) const {
  constexpr std::uint64_t page = 4096;
  constexpr std::uint64_t golden = 0x9E37'79B9'7F4A'7C15;
  const std::uint64_t address = closure.address();
  const std::uint64_t hash = (address / page * golden >> 32U) + address % page / (2 * word_size);
  return static_cast<std::size_t>(hash) & (buckets_.size() - 1);
}

void IdentityTable::link(Record& record) {
  record.next_in_bucket = std::exchange(buckets_[bucket_of(record.closure)], &record);
}

void IdentityTable::unlink(const Record& record) {
  Record** from = &buckets_[bucket_of(record.closure)];
  while (*from != &record) from = &(*from)->next_in_bucket;
  *from = record.next_in_bucket;
}

void IdentityTable::shrink() {
  cells_.release_empty_blocks();
  const bool moves_records = cells_.is_sparse();
  if (moves_records) {
    cells_.compact([&](auto relocate) {
      std::exchange(records_, {}).drain([&](Record& record) {
        records_.add(*pointer_to<Record>(relocate(address_of(&record))));
      });
    });
  }
  const std::size_t enough = std::bit_ceil(std::max(2 * cells_.in_use(), fewest_buckets));
  try {
    if (enough <= buckets_.size() / 8) return resize(enough);
  } catch (const std::bad_alloc&) {
    // It stays larger than it need be.
  }
  if (moves_records) link_all();
}

void IdentityTable::resize(std::size_t buckets) {
  SideVector<Record*> fresh(buckets);
  pool_.charge(buckets_.size() * sizeof(void*), buckets * sizeof(void*));
  buckets_ = std::move(fresh);
  link_all();
}

void IdentityTable::link_all() {
  std::fill(buckets_.begin(), buckets_.end(), nullptr);
  records_.for_each([&](Record& record, bool /*is_young*/) { link(record); });
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
