// What one collection did.
#pragma once

#include <stdint.h>

typedef enum thk_extent {
  /// The young generation became old without being traced.
  THK_EXTENT_PROMOTION,
  THK_EXTENT_MINOR,
  THK_EXTENT_MAJOR,
  /// A major collection straight after another, which moves denser blocks.
  THK_EXTENT_COMPACTION
} thk_extent;

typedef struct thk_collection_report {
  /// The first is 1.
  uint64_t number;
  thk_extent extent;
  /// The threads that it was offered to.
  uint32_t workers;

  /// Since the heap was made.
  uint64_t start_ns;
  /// The first part of the pause, spent waiting for the other threads to stop.
  uint64_t stopping_ns;
  /// All of it, from asking them to stop to having given memory back to the system.
  uint64_t pause_ns;

  /// Since the collection before.
  uint64_t allocated_bytes;
  uint64_t copied_bytes;
  uint64_t marked_bytes;
  /// In blocks and side tables, alive or not.
  uint64_t used_bytes_before;
  uint64_t used_bytes_after;
  /// As the latest major collection found it.
  uint64_t live_bytes;
  /// What may be allocated before the next.
  uint64_t nursery_bytes;
  uint64_t footprint_bytes;
} thk_collection_report;
