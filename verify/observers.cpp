// What the options attach to a heap.
#include "gc/collect/observer.hpp"
#include "gc/heap_core.hpp"
#include "verify/debugger.hpp"
#include "verify/gdb/layout.hpp"
#include "verify/profiling/profiling.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

gc::Observers gc::make_observers(HeapCore& heap) {
  using profiling::Format;
  verifier::keep_layout_for_gdb();
  const Options& options = heap.options;
  Observers all;
  if (options.stats) all.push_back(profiling::make_summary("-", Format::text));
  if (!options.stats_json.empty())
    all.push_back(profiling::make_summary(options.stats_json, Format::json));
  if (!options.log.empty()) all.push_back(profiling::make_log(options.log, Format::text));
  if (!options.log_json.empty()) all.push_back(profiling::make_log(options.log_json, Format::json));
  if (!options.timeline.empty()) all.push_back(profiling::make_timeline(heap));
  if (!options.census.empty()) all.push_back(profiling::make_census(options));
  if (!options.profile.empty()) all.push_back(profiling::make_profiler(options));
  if (!all.empty()) all.push_back(profiling::make_exit_watch(heap));
  // First, so that no other reads a heap that it would have refused.
  if (options.verify || options.protect || options.track_allocations) {
    all.insert(all.begin(), std::make_unique<verifier::Debugger>(options));
  }
  return all;
}

}  // namespace thunkery::inline THUNKERY_VARIANT
