#include "verify/allocation_sites.hpp"

#include <algorithm>
#include <new>

#include "verify/readable.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

bool is_held_back(Address address) {
  return gc::find_block(address) != nullptr &&
         gc::first_block_of(address).use == gc::BlockUse::held_back;
}

}  // namespace

AllocationSites::~AllocationSites() {
  records_.drain([](Record& record) { SideFree{}(&record); });
}

void AllocationSites::note_claim(Address start, std::size_t bytes) noexcept try {
  claims_.push_back({start, start + bytes, &*sites_.insert(capture_backtrace()).first});
} catch (const std::bad_alloc&) {
  claims_.clear();
}

void AllocationSites::resolve_claims() noexcept try {
  // What a reservation left unused begins the claim after it.
  std::stable_sort(claims_.begin(), claims_.end(),
                   [](const Claim& a, const Claim& b) { return a.start < b.start; });
  for (std::size_t i = 0; i < claims_.size(); ++i) {
    const Claim& claim = claims_[i];
    const Address end =
        i + 1 < claims_.size() ? std::min(claim.end, claims_[i + 1].start) : claim.end;
    for (Address at = claim.start; at < end && gc::is_occupied(at);) {
      const Value untagged = Value::from_bits(static_cast<Word>(at));
      records_.add(*make_side<Record>(nullptr, untagged, claim.site).release());
      const Closure* closure = readable_closure(at);
      at = closure != nullptr ? at + closure->size_in_words() * word_size : end;
    }
  }
  claims_.clear();
} catch (const std::bad_alloc&) {
  claims_.clear();
}

void AllocationSites::remember_addresses() noexcept try {
  std::erase_if(vacated_,
                [](const Record& record) { return !is_held_back(record.closure.address()); });
  records_.for_each([&](const Record& record, bool /*is_young*/) { vacated_.push_back(record); });
} catch (const std::bad_alloc&) {
  vacated_.clear();
}

void AllocationSites::follow_survivors(gc::Extent extent) noexcept {
  records_.sweep(extent, [](Record& record, std::optional<Value> survivor) {
    if (!survivor) return SideFree{}(&record);
    record.closure = *survivor;
  });
}

const Backtrace* AllocationSites::site_of(Address closure) const {
  const auto claim = std::find_if(claims_.rbegin(), claims_.rend(), [&](const Claim& each) {
    return closure >= each.start && closure < each.end;
  });
  if (claim != claims_.rend()) return claim->site;
  const Backtrace* latest = nullptr;
  const auto consider = [&](const Record& record) {
    if (record.closure.address() == closure) latest = record.site;
  };
  if (is_held_back(closure)) {
    std::for_each(vacated_.begin(), vacated_.end(), consider);
  } else {
    records_.for_each([&](const Record& record, bool /*is_young*/) { consider(record); });
  }
  return latest;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
