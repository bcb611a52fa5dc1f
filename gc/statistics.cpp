#include "thunkery/statistics.hpp"

#include <absl/strings/str_format.h>

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

double mebibytes(std::uint64_t bytes) { return static_cast<double>(bytes) / (1U << 20U); }

double milliseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::milli>{time}.count();
}

}  // namespace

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
