#include "verify/allocation_sites.hpp"
#include <algorithm>
#include <new>
#include "gc/collect/tracing.hpp"
#include "verify/readable.hpp"

namespace thunkery::inline THUNKERY_VARIANT::verifier {

namespace {

bool is_held_back(Address address) {
  return gc::find_block(address) != nullptr &&
         gc::first_block_of(address).use == gc::BlockUse::held_back;
}

}  // namespace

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
    for (Address at = claim.start;
         at < end && gc::block_of(at).occupied().test(gc::word_in_block(at));) {
      records_.push_back({at, claim.site});
      const Closure* closure = readable_closure(at);
      at = closure != nullptr ? at + closure->size_in_words() * word_size : end;
    }
  }
  claims_.clear();
} catch (const std::bad_alloc&) {
  claims_.clear();
}

void AllocationSites::remember_addresses() noexcept try {
  std::erase_if(vacated_, [](const Record& record) { return !is_held_back(record.closure); });
  vacated_.insert(vacated_.end(), records_.begin(), records_.end());
} catch (const std::bad_alloc&) {
  vacated_.clear();
}

void AllocationSites::follow_survivors(gc::Extent extent) noexcept {
  auto kept = records_.begin() + static_cast<std::ptrdiff_t>(traces_old(extent) ? 0 : first_young_);
  const auto first = kept;
  for (auto record = first; record != records_.end(); ++record) {
    const auto survivor = gc::survivor_of(Value::from_bits(static_cast<Word>(record->closure)));
    if (survivor) *kept++ = {survivor->address(), record->site};
  }
  const auto is_old = [](const Record& record) {
    return !has(gc::state_of(record.closure), gc::BlockState::young);
  };
  first_young_ = static_cast<std::size_t>(std::partition(first, kept, is_old) - records_.begin());
  records_.erase(kept, records_.end());
}

const Backtrace* AllocationSites::site_of(Address closure) const {
  const auto claim = std::find_if(claims_.rbegin(), claims_.rend(), [&](const Claim& each) {
    return closure >= each.start && closure < each.end;
  });
  if (claim != claims_.rend()) return claim->site;
  const SideVector<Record>& records = is_held_back(closure) ? vacated_ : records_;
  const auto record = std::find_if(records.rbegin(), records.rend(),
                                   [&](const Record& each) { return each.closure == closure; });
  return record != records.rend() ? record->site : nullptr;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::verifier
