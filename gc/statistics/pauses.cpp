#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "thunkery/statistics.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

// A bucket's number is a floating-point count of ticks: an exponent, then four bits of fraction.
constexpr std::uint64_t tick_ns = 16;
constexpr std::uint64_t buckets_per_doubling = 16;

std::size_t bucket_of(std::chrono::nanoseconds pause) {
  const std::uint64_t ticks = static_cast<std::uint64_t>(pause.count()) / tick_ns;
  const auto shift = static_cast<unsigned>(std::bit_width(ticks / (2 * buckets_per_doubling)));
  return static_cast<std::size_t>(shift * buckets_per_doubling + (ticks >> shift));
}

std::chrono::nanoseconds least_in(std::size_t bucket) {
  const std::uint64_t shift = std::max<std::uint64_t>(bucket / buckets_per_doubling, 1) - 1;
  return std::chrono::nanoseconds{((bucket - shift * buckets_per_doubling) << shift) * tick_ns};
}

}  // namespace

void Pauses::add(std::chrono::nanoseconds pause) {
  ++counts_[std::min(bucket_of(pause), counts_.size() - 1)];
  total += pause;
  longest = std::max(longest, pause);
}

std::uint64_t Pauses::count() const { return std::reduce(counts_.begin(), counts_.end()); }

std::chrono::nanoseconds Pauses::percentile(double fraction) const {
  const std::uint64_t all = count();
  const double rank = std::max(std::ceil(fraction * static_cast<double>(all)), 1.0);
  std::uint64_t seen = 0;
  for (std::size_t i = 0; i < counts_.size() && rank < static_cast<double>(all); ++i) {
    seen += counts_[i];
    if (static_cast<double>(seen) >= rank)
      return std::min((least_in(i) + least_in(i + 1)) / 2, longest);
  }
  return longest;
}

std::vector<Pauses::Bucket> Pauses::histogram() const {
  std::vector<Bucket> buckets;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i] != 0) buckets.push_back({least_in(i + 1), counts_[i]});
  }
  return buckets;
}

}  // namespace thunkery::inline THUNKERY_VARIANT
