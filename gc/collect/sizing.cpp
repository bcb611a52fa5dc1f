#include "gc/collect/sizing.hpp"

#include <algorithm>

#include "gc/collect/quarantine.hpp"
#include "gc/system/memory_limit.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr std::size_t min_nursery = mebibyte;

constexpr std::size_t footprint_per_live_byte = 3;

std::size_t minus(std::size_t a, std::size_t b) { return a - std::min(a, b); }

double ratio(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<std::size_t>(whole, 1));
}

std::size_t scaled(std::size_t bytes, double factor) {
  return static_cast<std::size_t>(
      std::min(static_cast<double>(bytes) * factor, static_cast<double>(unlimited_bytes)));
}

}  // namespace

Sizing::Sizing(const Options& options, std::size_t max_footprint)
    : protects_{options.protect},
      quarantine_{options.protect ? Quarantine::capacity(options) : 0},
      fixed_nursery_{blocks_for(options.nursery) * block_size},
      max_capacity_{BlockPool::capacity_within(max_footprint)},
      mutator_limit_{max_capacity_ - std::max(BlockPool::least_reserve, max_capacity_ / 64)},
      wanted_nursery_{fixed_nursery_ != 0 ? fixed_nursery_ : min_nursery} {
  set_allowance({});
  size_nursery({.used = block_size});  // which the mutator's stack is about to take
}

Extent Sizing::choose(const Occupancy& now, std::size_t request_bytes) const {
  // Without this, a heap whose old generation has died would never learn it, nor shrink.
  if (allowance_ > base_footprint + 2 * fixed_nursery_ &&
      allocated_since_major_ / 128 > std::max(live_, base_footprint)) {
    return Extent::major;
  }
  if (cramped_) return now.holes > now.young + request_bytes ? Extent::minor : Extent::major;

  const double survival = ratio(last_.young_survivors(), last_.nursery + last_.aged);
  // Never twice running: the next collection traces, to see whether this still holds.
  if (survival > 0.9 && !promoted_in_place_last_) {
    return minor_is_poor(now, now.young, 0, request_bytes) ? Extent::major
                                                           : Extent::promote_in_place;
  }
  const std::size_t survivors = scaled(now.young, survival);
  return minor_is_poor(now, survivors, survivors, request_bytes) ? Extent::major : Extent::minor;
}

bool Sizing::minor_is_poor(const Occupancy& now, std::size_t survivors, std::size_t traced,
                           std::size_t request_bytes) const {
  const std::size_t room = minus(allowance_, now.used - now.young + survivors + request_bytes);
  const bool old_has_filled = room < room_after_major_ / 2;
  const bool old_is_fragmented = std::min(old_forecast_.freed, now.holes) > room;
  // At the full allowance, a major collection traces one byte for every two that it frees.
  const bool major_is_cheaper = traced > room / 2;
  return old_has_filled || old_is_fragmented || major_is_cheaper;
}

Plan Sizing::plan(Extent extent, const BlockPool& pool) const {
  Plan plan{.extent = extent,
            .ceiling = allowance(),
            .age_all = ageing_suspended_ == 0 && !cramped_,
            .fill_holes = cramped_ && extent == Extent::minor,
            .memory_is_short = by_rule_ > mutator_limit_};
  // Each kind of collection leaves some to-space for compaction, should it end badly.
  if (allowance_ == mutator_limit_) {
    if (extent == Extent::compacting) plan.ceiling = max_capacity();
  } else if (extent != Extent::compacting) {
    plan.ceiling = Ceiling{allowance_ - std::min(recovery_room(), room_after_major_ / 4)};
  }
  if (protects_ && extent == Extent::major) {
    plan.moves_all = true;
    plan.ceiling = mutator_limit();
  }
  if (traces_old(extent)) {
    plan.drain_from =
        pool.first_chunk_beyond(extent == Extent::major ? allowance_ : pool.used_bytes());
  }
  return plan;
}

void Sizing::update(const Outcome& outcome, const Occupancy& now) {
  promoted_in_place_last_ = outcome.extent == Extent::promote_in_place;
  allocated_since_major_ += outcome.nursery;
  // Old blocks stop being sparse as promotion fills their holes.
  const double still_sparse = std::min(ratio(now.holes, old_forecast_.freed), 1.0);
  old_forecast_ = outcome.old_forecast.value_or(Forecast{scaled(old_forecast_.copied, still_sparse),
                                                         std::min(old_forecast_.freed, now.holes)});
  if (traces_old(outcome.extent)) {
    live_ = outcome.old_survivors + outcome.young_survivors() + now.besides_closures;
    std::shift_right(recent_peaks_.begin(), recent_peaks_.end(), 1);
    // Bytes that are kept only for finalizers or for a step's inputs do not count as live. If they
    // did, each batch would raise the allowance and make room for a larger one.
    recent_peaks_.front() = minus(live_, outcome.held_briefly) + outcome.external_roots;
    allocated_since_major_ = 0;
    set_allowance(now);
  }
  if (outcome.extent == Extent::minor || outcome.extent == Extent::major) learn_survival(outcome);
  if (outcome.extent == Extent::compacting) last_.aged_forecast = {};
  size_nursery(now);
  // An interpreter's stack is live data too, and each collection reads all of it.
  if (outcome.external_roots > min_nursery) raise_peak(outcome.external_roots, now);
}

void Sizing::raise_peak(std::size_t live_bytes, const Occupancy& now) {
  if (live_bytes <= recent_peaks_.front()) return;
  recent_peaks_.front() = live_bytes;
  set_allowance(now);
  size_nursery(now);
}

void Sizing::learn_survival(const Outcome& outcome) {
  last_ = outcome;
  // Ageing copies survivors twice, which pays only if most of them die in between.
  if (traces_old(outcome.extent)) {
    ageing_suspended_ = 0;
  } else if (ageing_suspended_ > 0) {
    --ageing_suspended_;
  } else if (outcome.aged_survivors > std::max(outcome.aged / 2, outcome.nursery / 16)) {
    ageing_suspended_ = 8;
  }
  if (fixed_nursery_ != 0) return;
  if (protects_) {
    // Every collection copies all that is alive, so that much is allocated between two.
    wanted_nursery_ = std::max(live_, min_nursery);
    return;
  }

  // A small nursery stays in the cache, so it is best while little survives it.
  const std::size_t roots =
      outcome.external_roots + (outcome.extent == Extent::minor ? outcome.roots : 0);
  const double work = ratio(outcome.nursery_survivors + roots, std::max(outcome.nursery, nursery_));
  if (work > 1.0 / 16) {
    wanted_nursery_ = std::max(wanted_nursery_, scaled(nursery_, 4));
  } else if (work < 1.0 / 256) {
    wanted_nursery_ = nursery_ / 2;
  }
  wanted_nursery_ =
      std::max(wanted_nursery_, mutators_ > 1 ? 4 * mutators_ * min_nursery : min_nursery);
}

/// The least to-space with which compaction makes headway.
std::size_t Sizing::recovery_room() const { return std::max(2 * min_nursery, live_ / 16); }

void Sizing::set_allowance(const Occupancy& now) {
  // Pinned and large closures can waste more than the rule allows. The program must still run.
  const std::size_t least = now.used + (is_over_the_rule() ? 4 : 1) * recovery_room();
  const std::size_t peak = *std::max_element(recent_peaks_.begin(), recent_peaks_.end());
  // Under `protect`, all that the latest collection vacated is held back too.
  const std::size_t besides =
      base_footprint + 2 * fixed_nursery_ + (protects_ ? quarantine_ + 2 * peak : 0);
  const std::size_t footprint =
      scaled(peak + besides / footprint_per_live_byte, footprint_per_live_byte);
  // In whole chunks, since a huge page is resident all at once.
  by_rule_ = BlockPool::capacity_within(footprint) / chunk_size * chunk_size;
  allowance_ = std::min(std::max(by_rule_, least), mutator_limit_);
  room_after_major_ = minus(allowance_, now.used);
  cramped_ = allowance_ == mutator_limit_ && now.holes > room_after_major_;
}

/// Of the nursery.
double Sizing::copied_share() const {
  return std::min(ratio(last_.sparse_survivors, last_.nursery), 1.0);
}

std::size_t Sizing::expected_to_space() const {
  return std::min(last_.aged_forecast.copied + scaled(nursery_, copied_share()),
                  minus(allowance_, trigger_));
}

/// What fits in the room that is left, beside to-space for what is likely to be copied.
std::size_t Sizing::largest_nursery(const Occupancy& now) const {
  constexpr double margin = 1.2;
  const std::size_t room = minus(allowance_, now.used);
  const std::size_t older = last_.aged_forecast.copied + old_forecast_.copied;
  const std::size_t left = minus(room, scaled(older, margin));

  // The nursery's own survivors may grow with it, or stay as they were. Allow for either.
  const std::size_t if_they_grow = scaled(left, 1 / (1 + margin * copied_share()));
  const std::size_t if_they_stay = minus(left, scaled(last_.sparse_survivors, margin));
  return std::clamp(std::min(if_they_grow, if_they_stay), room / 2, room - room / 16);
}

void Sizing::size_nursery(const Occupancy& now) {
  const std::size_t blocks = std::min(wanted_nursery_, largest_nursery(now)) / block_size;
  nursery_ = std::max<std::size_t>(blocks, 1) * block_size;
  trigger_ = std::min(now.used + nursery_, mutator_limit_);
}

bool Sizing::needs_another(const Occupancy& now) const {
  const std::size_t room = minus(allowance_, now.used);
  const bool kept_sparse_blocks = allocated_since_major_ == 0 && allowance_ < mutator_limit_ &&
                                  room < minus(allowance_, live_) / 8 &&
                                  last_.aged_forecast.freed + old_forecast_.freed > room;
  return kept_sparse_blocks || minus(mutator_limit_, now.used) < max_capacity_ / 64;
}

bool Sizing::is_exhausted(const Occupancy& now) const {
  return minus(mutator_limit_, now.used) + now.holes + now.pinned_holes < least_room();
}

bool Sizing::would_recover(const Occupancy& now, std::size_t bytes,
                           std::size_t request_bytes) const {
  return bytes >= least_room() && minus(now.used, bytes) + request_bytes <= mutator_limit_;
}

void Sizing::postpone(const Occupancy& now, std::size_t request_bytes) {
  const std::size_t room = minus(mutator_limit_, now.used);
  trigger_ = now.used + std::min(room, nursery_ + std::min(room, request_bytes));
  trigger_ = std::min(trigger_, mutator_limit_);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
