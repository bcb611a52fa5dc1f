#include "gc/collect/sizing.hpp"

#include <algorithm>

#include "gc/collect/work_list.hpp"

namespace thunkery::inline THUNKERY_VARIANT::gc {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr std::size_t min_nursery = mebibyte;
constexpr std::size_t base_footprint = 32 * mebibyte;
constexpr std::size_t footprint_per_live_byte = 3;
/// Leaves headroom so that sums of sizes cannot wrap around.
constexpr std::size_t unlimited = SIZE_MAX / 8 * 7;

std::size_t capacity_within(std::size_t footprint) {
  return BlockPool::capacity_within(footprint - sizeof(WorkList));
}

std::size_t minus(std::size_t a, std::size_t b) { return a - std::min(a, b); }

double ratio(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<std::size_t>(whole, 1));
}

std::size_t scaled(std::size_t bytes, double factor) {
  return static_cast<std::size_t>(
      std::min(static_cast<double>(bytes) * factor, static_cast<double>(unlimited)));
}

}  // namespace

Sizing::Sizing(const Options& options)
    : fixed_nursery_{blocks_for(options.nursery) * block_size},
      max_capacity_{capacity_within(options.max_heap != 0 ? options.max_heap : unlimited)},
      mutator_limit_{max_capacity_ - std::max(4 * block_size, max_capacity_ / 64)},
      wanted_nursery_{fixed_nursery_ != 0 ? fixed_nursery_ : min_nursery} {
  set_allowance({});
  size_nursery({});
}

Extent Sizing::choose(const Occupancy& now, std::size_t request_bytes) const {
  const std::size_t old = now.used - now.young;
  const double survival = ratio(last_.young_survivors(), last_.nursery + last_.aged);
  // The next collection traces, to see whether nearly everything still survives.
  const bool promote = survival > 0.9 && !promoted_in_place_last_;
  const std::size_t survivors = promote ? now.young : scaled(now.young, survival);
  const std::size_t room_after_minor = minus(allowance_, old + survivors + request_bytes);

  if (room_after_minor < room_after_major_ / 2) return Extent::major;
  if (std::min(old_forecast_.freed, now.holes) > room_after_minor) return Extent::major;
  // At the full allowance a major collection traces one byte for every two that it frees.
  if (!promote && survivors > room_after_minor / 2) return Extent::major;
  // Without this, a heap whose old generation has died would never learn it, nor shrink.
  if (allocated_since_major_ / 256 > allowance_ && old > base_footprint / 2) return Extent::major;
  return promote ? Extent::promote_in_place : Extent::minor;
}

Plan Sizing::plan(Extent extent, const BlockPool& pool) const {
  Plan plan{.extent = extent, .ceiling = Ceiling{allowance_}, .age_all = ageing_suspended_ == 0};
  if (extent == Extent::major) plan.drain_from = pool.first_chunk_beyond(allowance_);
  if (extent == Extent::compacting) {
    plan.ceiling = Ceiling{max_capacity_};
    plan.drain_from = pool.first_chunk_beyond(pool.used_bytes());
  }
  return plan;
}

void Sizing::update(const Outcome& outcome, const Occupancy& now, std::size_t request_bytes) {
  promoted_in_place_last_ = outcome.extent == Extent::promote_in_place;
  allocated_since_major_ += std::min(outcome.nursery, SIZE_MAX - allocated_since_major_);
  if (traces_old(outcome.extent)) {
    live_ = outcome.old_survivors + outcome.young_survivors() + now.stacks_and_handles;
    old_forecast_ = outcome.old_forecast;
    std::shift_right(recent_live_.begin(), recent_live_.end(), 1);
    recent_live_.front() = live_ + request_bytes;
    allocated_since_major_ = 0;
    set_allowance(now);
  }
  if (outcome.extent == Extent::minor || outcome.extent == Extent::major) learn_survival(outcome);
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

  // A small nursery stays in the cache, so it is best while little survives it.
  const std::size_t roots = outcome.extent == Extent::minor ? outcome.roots : 0;
  const double work = ratio(outcome.nursery_survivors + roots, std::max(outcome.nursery, nursery_));
  if (work > 1.0 / 16) {
    wanted_nursery_ = std::max(wanted_nursery_, scaled(nursery_, 4));
  } else if (work < 1.0 / 256) {
    wanted_nursery_ = std::max(min_nursery, nursery_ / 2);
  }
}

void Sizing::set_allowance(const Occupancy& now) {
  const std::size_t peak = *std::max_element(recent_live_.begin(), recent_live_.end());
  const std::size_t by_rule =
      capacity_within(scaled(peak + (base_footprint + 2 * fixed_nursery_) / footprint_per_live_byte,
                             footprint_per_live_byte));
  // Pinned and large closures can waste more than the rule allows. The program must still run.
  const std::size_t least = now.used + std::max(4 * min_nursery, live_ / 4);
  allowance_ = std::min(std::max(by_rule, least), mutator_limit_);
  room_after_major_ = minus(allowance_, now.used);
}

void Sizing::size_nursery(const Occupancy& now) {
  // The nursery leaves to-space for what is likely to be copied.
  const std::size_t room = minus(allowance_, now.used);
  const double unfilled = std::min(ratio(now.holes, old_forecast_.freed), 1.0);
  const std::size_t older = last_.aged_forecast.copied + scaled(old_forecast_.copied, unfilled);
  const double share = std::min(ratio(last_.sparse_survivors, last_.nursery), 1.0);
  constexpr double margin = 1.25;
  const std::size_t fitting =
      std::clamp(std::min(scaled(minus(room, scaled(older, margin)), 1 / (1 + margin * share)),
                          minus(room, scaled(older + last_.sparse_survivors, margin))),
                 room / 2, room - room / 16);
  nursery_ = std::max(std::min(wanted_nursery_, fitting) / block_size, std::size_t{1}) * block_size;
  trigger_ = std::min(now.used + nursery_, mutator_limit_);
}

bool Sizing::is_exhausted(const Occupancy& now) const {
  return minus(mutator_limit_, now.used) < max_capacity_ / 32;
}

}  // namespace thunkery::inline THUNKERY_VARIANT::gc
