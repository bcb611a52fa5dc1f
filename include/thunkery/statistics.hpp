// What a heap has done so far.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "thunkery/core/report.h"
#include "thunkery/variant.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// With one mutator and one worker, no count depends on time, so tests can assert on them.
struct Counters {
  std::uint64_t minor_collections = 0;
  std::uint64_t major_collections = 0;
  /// Times that the young generation became old without being traced.
  std::uint64_t promotions_in_place = 0;
  /// Collections that were offered to several workers, and the times that a helper took work.
  std::uint64_t parallel_collections = 0;
  std::uint64_t steals = 0;
  /// Times that stopping the threads was given up, since it would have deadlocked with a stop of
  /// another heap.
  std::uint64_t stops_given_up = 0;

  std::uint64_t allocated_bytes = 0;
  std::uint64_t copied_bytes = 0;
  /// Survivors that were traced and left where they were.
  std::uint64_t marked_bytes = 0;
  std::uint64_t promoted_in_place_bytes = 0;
  /// Promoted and pinned closures that went into the holes of old blocks.
  std::uint64_t reused_hole_bytes = 0;

  std::uint64_t frames_scanned = 0;
  std::uint64_t remembered_slots_scanned = 0;
  /// The closures that conservative scanning has held in place, over all collections.
  std::uint64_t ambiguous_roots = 0;
  std::uint64_t selectors_evaluated = 0;
  std::uint64_t ephemerons_examined = 0;
  std::uint64_t identities_examined = 0;
  std::uint64_t cafs_reset = 0;

  /// What the latest major collection found alive, stacks included, and the most that any did.
  std::uint64_t live_bytes = 0;
  std::uint64_t peak_live_bytes = 0;
  /// Memory held from the system, side tables included.
  std::uint64_t footprint_bytes = 0;
  std::uint64_t peak_footprint_bytes = 0;
  /// `max-heap`, or the limit that the heap took from the system.
  std::uint64_t max_footprint_bytes = 0;
  /// Free memory between pinned closures, which only other pinned closures can use.
  std::uint64_t pinned_hole_bytes = 0;
  std::uint64_t nursery_bytes = 0;
  /// What the resources that are not yet released have declared.
  std::uint64_t external_bytes = 0;
  /// The run-time tables and the statics of the whole process, which all heaps share.
  std::uint64_t permanent_bytes = 0;

  [[nodiscard]] std::uint64_t collections() const {
    return minor_collections + major_collections + promotions_in_place;
  }

  friend bool operator==(const Counters&, const Counters&) = default;
};

/// How long each of one generation's collections took.
class Pauses {
 public:
  struct Bucket {
    /// Each of `count` pauses took less than this, and at least 16/17 of it or under 256 ns.
    std::chrono::nanoseconds bound;
    std::uint64_t count;
  };

  void add(std::chrono::nanoseconds pause);

  [[nodiscard]] std::uint64_t count() const;
  /// The pause that `fraction` of them did not exceed, to within 4% or 8 ns. 0 if there were none.
  [[nodiscard]] std::chrono::nanoseconds percentile(double fraction) const;
  /// The buckets that are not empty, shortest first.
  [[nodiscard]] std::vector<Bucket> histogram() const;

  std::chrono::nanoseconds total{};
  std::chrono::nanoseconds longest{};

 private:
  /// Sixteen for each doubling.
  std::array<std::uint64_t, 512> counts_{};
};

/// Equality compares only the counters. The verifier's whole-heap checks count as no pause.
struct Statistics : Counters {
  /// Since the heap was made.
  std::chrono::nanoseconds elapsed{};
  std::chrono::nanoseconds collection_time{};
  /// Collections that follow one another with no mutator running between them count as one.
  std::chrono::nanoseconds longest_pause{};
  /// Promotions in place count as minor.
  Pauses minor_pauses;
  Pauses major_pauses;
};

/// Each field with its name, and the likes of "minor_pauses.p99". Times are in nanoseconds.
std::vector<std::pair<std::string, std::uint64_t>> named_counters(const Statistics& statistics);

/// What the options `stats` and `stats-json` write.
std::string to_string(const Statistics& statistics);
std::string to_json(const Statistics& statistics);

using CollectionReport = thk_collection_report;

/// The lines that the options `log` and `log-json` write.
std::string to_string(const CollectionReport& report);
std::string to_json(const CollectionReport& report);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
