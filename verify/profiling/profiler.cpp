// `profile`: samples allocation, and follows each sampled closure until it dies.

#include <array>
#include <cmath>
#include <new>
#include <utility>
#include <vector>

#include "closures/process/side_memory.hpp"
#include "gc/mutator/mutator_core.hpp"
#include "gc/weak/watch_list.hpp"
#include "verify/profiling/call_paths.hpp"
#include "verify/profiling/output_file.hpp"
#include "verify/profiling/profiling.hpp"
#include "verify/readable.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

namespace {

constexpr std::size_t usual_interval = 768 << 10;

/// Null if a reservation left that part unused, or another thread is still filling it.
const Closure* sampled_closure(const gc::Sample& sample) {
  for (Address at = sample.claim;;) {
    const Closure* closure = verifier::readable_closure(at);
    if (closure == nullptr) return nullptr;
    at += closure->size_in_words() * word_size;
    if (at > sample.byte && closure->info()->kind != Kind::filler) return closure;
    // The padding after an aligned closure is charged to nothing.
    if (at > sample.byte + word_size) return nullptr;
  }
}

class Profiler final : public gc::Observer {
 public:
  explicit Profiler(const Options& options)
      : file_{"profile", options.profile},
        interval_{options.profile_interval != 0 ? options.profile_interval : usual_interval} {}
  ~Profiler() override {
    followed_.drain([](Followed& record) { SideFree{}(&record); });
  }
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  [[nodiscard]] std::size_t sampling_interval() const override { return interval_; }

  void on_sample(gc::MutatorCore& mutator, const gc::Sample& sample) noexcept override try {
    const CallPaths::Path& path = paths_.capture(mutator.frame_walker);
    const std::scoped_lock lock{mutator.heap().mutex};
    pending_.emplace_back(sample, &path);
  } catch (const std::bad_alloc&) {
    // Only the sample is lost.
  }

  void before_collection(gc::HeapCore& /*heap*/) override { resolve_pending(); }

  void after_tracing(gc::Extent extent) noexcept override {
    followed_.sweep(extent, [](Followed& record, std::optional<Value> survivor) {
      Site& site = *record.site;
      if (!survivor) {
        site.alive -= record.weight;
        return SideFree{}(&record);
      }
      const bool was_traced = has(gc::state_of(record.closure.bits()), gc::BlockState::condemned);
      if (was_traced && !std::exchange(record.has_survived, true)) site.survived += record.weight;
      record.closure = *survivor;
    });
  }

  void after_collection(gc::HeapCore& heap, const CollectionReport& report) override {
    if (report.extent < THK_EXTENT_MAJOR || report.live_bytes < heap.counters.peak_live_bytes)
      return;
    for (auto& [key, site] : sites_) site.at_peak = site.alive;
  }

  void at_end(gc::HeapCore& /*heap*/) override {
    resolve_pending();
    constexpr std::array<PprofWriter::Measure, 4> measures{
        {{"allocated", "bytes"}, {"closures", "count"}, {"survived", "bytes"}, {"peak", "bytes"}}};
    PprofWriter profile{measures, interval_};
    SideMap<Word, std::uint64_t> leaves;
    for (const auto& [key, site] : sites_) {
      const auto [path, header] = key;
      std::vector<std::uint64_t> locations;
      if (header != 0) {
        std::uint64_t& leaf = leaves[header];
        if (leaf == 0) leaf = profile.add_location({"new " + std::string{Info{header} -> name()}});
        locations.push_back(leaf);
      }
      paths_.locate(*path, profile, locations);
      profile.add_sample(
          locations,
          std::array{site.allocated, static_cast<std::uint64_t>(std::llround(site.closures)),
                     site.survived, site.at_peak});
    }
    file_.write(profile.bytes());
    file_.close();
  }

 private:
  /// Estimates, for one kind of closure on one path.
  struct Site {
    std::uint64_t allocated = 0;
    double closures = 0;
    /// The first collection that traced them.
    std::uint64_t survived = 0;
    /// Not yet known to be dead.
    std::uint64_t alive = 0;
    /// At the major collection that found the most alive.
    std::uint64_t at_peak = 0;
  };

  struct Followed {
    Followed* next;
    Value closure;
    Site* site;
    std::uint64_t weight;
    bool has_survived;
  };

  void resolve_pending() {
    for (const auto& [sample, path] : std::exchange(pending_, {})) {
      const Closure* closure = sampled_closure(sample);
      Site& site = sites_[{path, closure != nullptr ? closure->info().header() : 0}];
      site.allocated += sample.weight;
      if (closure == nullptr) continue;
      site.closures += static_cast<double>(sample.weight) /
                       static_cast<double>(closure->size_in_words() * word_size);
      // Beyond what was allocated, a block may still hold what looks like a closure.
      if (!gc::is_occupied(address_of(closure))) continue;
      followed_.add(
          *make_side<Followed>(nullptr, closure->value(), &site, sample.weight, false).release());
      site.alive += sample.weight;
    }
  }

  OutputFile file_;
  std::size_t interval_;
  CallPaths paths_;
  /// Since the last collection. A claim holds its closures only by the next safe point.
  std::vector<std::pair<gc::Sample, const CallPaths::Path*>> pending_;
  /// By path, and by header or 0.
  SideMap<std::pair<const CallPaths::Path*, Word>, Site> sites_;
  gc::WatchList<Followed> followed_;
};

}  // namespace

std::unique_ptr<gc::Observer> make_profiler(const Options& options) {
  return std::make_unique<Profiler>(options);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::profiling
