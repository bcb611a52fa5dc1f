// What a heap has done so far.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "thunkery/variant.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

/// With one mutator and one worker, no count depends on time, so tests can assert on them.
struct Statistics {
  std::uint64_t minor_collections = 0;
  std::uint64_t major_collections = 0;
  /// Times that the young generation became old without being traced.
  std::uint64_t promotions_in_place = 0;
  /// Collections that were offered to several workers, and the times that a helper took work.
  std::uint64_t parallel_collections = 0;
  std::uint64_t steals = 0;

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

  /// Time in the collector, not counting the verifier's whole-heap checks.
  std::chrono::nanoseconds collection_time{};
  std::chrono::nanoseconds longest_pause{};

  [[nodiscard]] std::uint64_t collections() const {
    return minor_collections + major_collections + promotions_in_place;
  }

  friend bool operator==(const Statistics&, const Statistics&) = default;
};

/// Each field with its name. Times are in nanoseconds.
std::vector<std::pair<std::string_view, std::uint64_t>> named_counters(
    const Statistics& statistics);

/// The summary that the `stats` option prints.
std::string to_string(const Statistics& statistics);

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
