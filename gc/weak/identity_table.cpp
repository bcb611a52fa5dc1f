#include "gc/weak/identity_table.hpp"
#include <algorithm>
#include <bit>

namespace thunkery::inline THUNKERY_VARIANT::gc {

IdentityTable::~IdentityTable() {
  records_.drain([](Record& record) { SideFree{}(&record); });
}

std::uint64_t IdentityTable::number_of(Value closure) {
  if (const Record* known = find(closure)) return known->number;
  constexpr std::size_t fewest_buckets = 64;
  if (size_ >= buckets_.size() || std::max(size_, fewest_buckets) < buckets_.size() / 16) {
    resize(std::bit_ceil(std::max(2 * size_, fewest_buckets)));
  }
  Record& record = *make_side<Record>(nullptr, nullptr, closure, last_number_ + 2).release();
  link(record);
  records_.add(record);
  ++size_;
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
      SideFree{}(&record);
      --size_;
    }
  });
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

void IdentityTable::resize(std::size_t buckets) {
  buckets_ = SideVector<Record*>(buckets);
  records_.for_each([&](Record& record, bool /*is_young*/) { link(record); });
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
