// How a heap is configured, as a struct and as text. docs/options.md has the syntax and the ranges.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "thunkery/variant.hpp"

#pragma GCC visibility push(default)
namespace thunkery::inline THUNKERY_VARIANT {

struct Options {
  /// `verify`: check the whole heap before and after every collection.
  bool verify = false;
  /// `protect`: move all that can move at every collection, and trap uses of the old copies.
  /// The option `debug` sets this and `verify`.
  bool protect = false;
  /// `track-allocations`: remember where each closure was allocated, for the verifier's reports.
  bool track_allocations = false;
  /// `conservative`: scan the mutators' native stacks and registers, and keep in place whatever a
  /// word there points into. The environment can turn this on, but not off.
  bool conservative = false;
  /// `stress`, `stress=N`: collect at every Nth allocation. 0 is off.
  std::size_t stress = 0;
  /// `nursery=SIZE`: a fixed nursery size in bytes. With 0 it sizes itself.
  std::size_t nursery = 0;
  /// `max-heap=SIZE`: the most memory that the heap may hold, in bytes. With 0 it follows
  /// physical memory, cgroups and `ulimit`.
  std::size_t max_heap = 0;
  /// `workers=N`: trace every collection on N threads. With 0, as many as pay.
  std::size_t workers = 0;
  /// `stop-warning=N`: name a thread that has kept the others waiting for N ms. 0 is never.
  std::size_t stop_warning_ms = 5000;

  // What is written about a heap. An empty path is off, and "-" is standard error.

  /// `stats`: print a summary to standard error when the heap is destroyed or the process exits.
  bool stats = false;
  /// `stats-json=FILE`: the same as JSON.
  std::string stats_json{};
  /// `log=FILE`, `log-json=FILE`: a line for each collection.
  std::string log{};
  std::string log_json{};
  /// `census=FILE`: what is alive over time, by name, for hp2ps. It adds major collections.
  std::string census{};
  /// `census-interval=SIZE`: the allocation between two censuses. With 0 it grows with the run.
  std::size_t census_interval = 0;
  /// `profile=FILE`: where allocation happens and what survives, for pprof.
  std::string profile{};
  /// `profile-interval=SIZE`: the allocation that one sample stands for. 0 is 768 KiB.
  std::size_t profile_interval = 0;
  /// `timeline=FILE`: collections and the size of the heap, for Perfetto.
  std::string timeline{};

  /// Whether a heap applies THUNKERY_OPTIONS on top of these. Text can only turn it off, with
  /// `use-environment=off`.
  bool use_environment = true;

  /// Reads text such as "verify, max-heap=256M" over the defaults. Throws OptionError.
  static Options parse(std::string_view text);
  /// These options with `text` read over them. Throws OptionError.
  [[nodiscard]] Options with(std::string_view text) const;

  friend bool operator==(const Options&, const Options&) = default;
};

}  // namespace thunkery::inline THUNKERY_VARIANT
#pragma GCC visibility pop
