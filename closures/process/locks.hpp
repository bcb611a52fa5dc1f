// The locks on what all heaps share. A fork waits for them, so that its child finds each one free.
#pragma once

#include <mutex>

#include "thunkery/variant.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

/// A thread that holds one may take only later ones.
enum class ProcessLock {
  waits,
  exit_watches,
  heaps,
  output_names,
  static_references,
  interned,
  registries,
  permanent_memory,
  low_region,
  chunk_map,
  system_limits,
  backtrace
};

[[nodiscard]] std::scoped_lock<std::mutex> hold(ProcessLock lock);

}  // namespace thunkery::inline THUNKERY_VARIANT
