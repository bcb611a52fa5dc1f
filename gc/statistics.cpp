#include "thunkery/statistics.hpp"

#include <absl/strings/str_format.h>
#include <array>

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

double mebibytes(std::uint64_t bytes) { return static_cast<double>(bytes) / (1U << 20U); }

double milliseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::milli>{time}.count();
}

}  // namespace

std::vector<std::pair<std::string_view, std::uint64_t>> named_counters(
    const Statistics& statistics) {
#define THUNKERY_COUNTER(name) \
  std::pair { std::string_view{#name}, statistics.name }
  const std::array counters{THUNKERY_COUNTER(minor_collections),
                            THUNKERY_COUNTER(major_collections),
                            THUNKERY_COUNTER(promotions_in_place),
                            THUNKERY_COUNTER(parallel_collections),
                            THUNKERY_COUNTER(steals),
                            THUNKERY_COUNTER(allocated_bytes),
                            THUNKERY_COUNTER(copied_bytes),
                            THUNKERY_COUNTER(marked_bytes),
                            THUNKERY_COUNTER(promoted_in_place_bytes),
                            THUNKERY_COUNTER(reused_hole_bytes),
                            THUNKERY_COUNTER(frames_scanned),
                            THUNKERY_COUNTER(remembered_slots_scanned),
                            THUNKERY_COUNTER(ambiguous_roots),
                            THUNKERY_COUNTER(selectors_evaluated),
                            THUNKERY_COUNTER(ephemerons_examined),
                            THUNKERY_COUNTER(identities_examined),
                            THUNKERY_COUNTER(cafs_reset),
                            THUNKERY_COUNTER(live_bytes),
                            THUNKERY_COUNTER(peak_live_bytes),
                            THUNKERY_COUNTER(footprint_bytes),
                            THUNKERY_COUNTER(peak_footprint_bytes),
                            THUNKERY_COUNTER(max_footprint_bytes),
                            THUNKERY_COUNTER(pinned_hole_bytes),
                            THUNKERY_COUNTER(nursery_bytes),
                            THUNKERY_COUNTER(external_bytes)};
#undef THUNKERY_COUNTER
  static_assert(
      sizeof(Statistics) == (std::tuple_size_v<decltype(counters)> + 2) * sizeof(std::uint64_t),
      "One is missing.");
  std::vector<std::pair<std::string_view, std::uint64_t>> all{counters.begin(), counters.end()};
  all.emplace_back("collection_time", statistics.collection_time.count());
  all.emplace_back("longest_pause", statistics.longest_pause.count());
  return all;
}

std::string to_string(const Statistics& statistics) {
  const Statistics& s = statistics;
  return absl::StrFormat(
      "allocated    %.1f MiB\n"
      "collections  %d minor, %d major, %d promotions in place; %d parallel\n"
      "survivors    %.1f MiB copied, %.1f MiB marked in place, %.1f MiB promoted untraced\n"
      "roots        %d frames and %d remembered slots scanned\n"
      "memory       %.1f MiB at the peak; %s\n"
      "collector    %.1f ms in all, %.2f ms at the longest\n",
      mebibytes(s.allocated_bytes), s.minor_collections, s.major_collections, s.promotions_in_place,
      s.parallel_collections, mebibytes(s.copied_bytes), mebibytes(s.marked_bytes),
      mebibytes(s.promoted_in_place_bytes), s.frames_scanned, s.remembered_slots_scanned,
      mebibytes(s.peak_footprint_bytes),
      s.major_collections == 0
          ? "no major collection measured the live data"
          : absl::StrFormat("at most %.1f MiB found live", mebibytes(s.peak_live_bytes)),
      milliseconds(s.collection_time), milliseconds(s.longest_pause));
}

}  // namespace thunkery::inline THUNKERY_VARIANT
