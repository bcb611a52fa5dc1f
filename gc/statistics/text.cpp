// Statistics for people.
#include <absl/strings/str_format.h>

#include <algorithm>

#include "gc/statistics/fields.hpp"

namespace thunkery::inline THUNKERY_VARIANT {
namespace {

double mebibytes(std::uint64_t bytes) { return static_cast<double>(bytes) / (1U << 20U); }

double seconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>{time}.count();
}

std::string row_of(const char* generation, const Pauses& pauses) {
  std::string row = absl::StrFormat("%-6s %11d", generation, pauses.count());
  for (const auto time : {pauses.total, pauses.percentile(0.5), pauses.percentile(0.9),
                          pauses.percentile(0.99), pauses.longest}) {
    absl::StrAppendFormat(&row, " %10.3f", seconds(time) * 1000);
  }
  return row + '\n';
}

}  // namespace

std::string to_string(const Statistics& statistics) {
  const Statistics& s = statistics;
  std::string text = absl::StrFormat(
      "%12.1f MiB allocated\n"
      "%12.1f MiB copied, %.1f marked in place, %.1f promoted untraced\n"
      "%s\n"
      "%12.1f MiB peak memory\n\n"
      "       collections   total ms     median        90%%        99%%    longest\n",
      mebibytes(s.allocated_bytes), mebibytes(s.copied_bytes), mebibytes(s.marked_bytes),
      mebibytes(s.promoted_in_place_bytes),
      s.major_collections == 0 ? "     unknown     peak live, since there was no major collection"
                               : absl::StrFormat("%12.1f MiB peak live, of %d samples",
                                                 mebibytes(s.peak_live_bytes), s.major_collections),
      mebibytes(s.peak_footprint_bytes));
  text += row_of("minor", s.minor_pauses) + row_of("major", s.major_pauses);

  const double elapsed = std::max(seconds(s.elapsed), 1e-9);
  const double mutator = std::max(elapsed - seconds(s.collection_time), 1e-9);
  absl::StrAppendFormat(&text,
                        "\nmutator      %8.3f s, allocating %.0f MiB/s\n"
                        "collector    %8.3f s, with %d parallel collections\n"
                        "elapsed      %8.3f s\n"
                        "productivity %8.1f %% of elapsed\n",
                        mutator, mebibytes(s.allocated_bytes) / mutator, seconds(s.collection_time),
                        s.parallel_collections, elapsed, 100 * mutator / elapsed);
  return text;
}

std::string to_string(const CollectionReport& report) {
  const CollectionReport& r = report;
  return absl::StrFormat(
      "%8.3f s  #%-5d %-10s %8.3f ms x%d  MiB: %7.1f allocated %6.1f copied %6.1f marked "
      "%7.1f -> %.1f used",
      static_cast<double>(r.start_ns) / 1e9, r.number, gc::name_of(r.extent),
      static_cast<double>(r.pause_ns) / 1e6, r.workers, mebibytes(r.allocated_bytes),
      mebibytes(r.copied_bytes), mebibytes(r.marked_bytes), mebibytes(r.used_bytes_before),
      mebibytes(r.used_bytes_after));
}

}  // namespace thunkery::inline THUNKERY_VARIANT
