// `timeline`: collections, their phases and workers, and the heap's size, as trace events.
#include <unistd.h>

#include <array>
#include <cerrno>
#include <map>
#include <mutex>
#include <new>
#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "gc/heap_core.hpp"
#include "gc/statistics/fields.hpp"
#include "verify/profiling/output_file.hpp"
#include "verify/profiling/profiling.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

namespace {

using Event = nlohmann::ordered_json;
using std::chrono::nanoseconds;

constexpr std::array phase_names{"condemn", "trace", "settle", "sweep"};

/// In eighths, which a viewer can add exactly, so that a phase never seems to outlast its
/// collection.
double microseconds(nanoseconds time) {
  const std::int64_t eighths = time.count() / 125;
  return static_cast<double>(eighths) / 8;
}

/// The format is an array that may lack its end, so a run that is cut short still opens.
class Timeline final : public gc::Observer {
 public:
  explicit Timeline(const gc::HeapCore& heap)
      : file_{"timeline", heap.options.timeline}, ledger_{heap.ledger} {
    add({{"name", "process_name"},
         {"ph", "M"},
         {"args", {{"name", program_invocation_short_name}}}});
    flush();
  }

  void before_phase(gc::Phase phase) noexcept override {
    phase_starts_[static_cast<std::size_t>(phase)] = ledger_.now();
  }

  void on_helping(bool is_busy) noexcept override try {
    // Batches can last microseconds, so a shorter wait than this is not shown.
    constexpr nanoseconds least_gap{20'000};
    const nanoseconds now = ledger_.now();
    const std::scoped_lock lock{helpers_mutex_};
    std::vector<Span>& spans = helpers_[gettid()];
    if (is_busy && (spans.empty() || now - spans.back().end > least_gap))
      spans.push_back({now, now});
    if (!spans.empty()) spans.back().end = now;
  } catch (const std::bad_alloc&) {
    // The span before is stretched over this one.
  }

  void after_collection(gc::HeapCore& /*heap*/, const CollectionReport& report) override {
    const Span whole{nanoseconds{report.start_ns}, nanoseconds{report.start_ns + report.pause_ns}};
    const pid_t self = gettid();
    name_thread(self, "mutator");
    Event collection = slice(gc::name_of(report.extent), self, whole);
    collection["args"] = gc::fields_of(report);
    add(collection);
    if (report.stopping_ns != 0)
      add(slice("stop the others", self,
                {whole.start, whole.start + nanoseconds{report.stopping_ns}}));
    for (std::size_t i = 0; i < phase_starts_.size() && report.extent != THK_EXTENT_PROMOTION;
         ++i) {
      const Event phase = slice(
          phase_names[i], self,
          {phase_starts_[i], i + 1 < phase_starts_.size() ? phase_starts_[i + 1] : whole.end});
      if (phase["dur"] != 0) add(phase);
    }
    for (const auto& [thread, spans] : std::exchange(helpers_, {})) {
      name_thread(thread, "collector's helper");
      for (const Span span : spans) add(slice("trace", thread, span));
    }
    add_counter(whole.start, "used", report.used_bytes_before);
    add_counter(whole.end, "used", report.used_bytes_after);
    add_counter(whole.end, "live", report.live_bytes);
    add_counter(whole.end, "footprint", report.footprint_bytes);
    add_counter(whole.end, "nursery", report.nursery_bytes);
    flush();
  }

  void at_end(gc::HeapCore& heap) override {
    add_counter(ledger_.now(), "used", heap.pool.charged_bytes());
    text_ += "\n]\n";
    flush();
    file_.close();
  }

 private:
  struct Span {
    nanoseconds start;
    nanoseconds end;
  };

  static Event slice(const char* name, pid_t thread, Span span) {
    return {{"name", name},
            {"cat", "gc"},
            {"ph", "X"},
            {"tid", thread},
            {"ts", microseconds(span.start)},
            {"dur", microseconds(span.end) - microseconds(span.start)}};
  }

  void add_counter(nanoseconds time, const char* name, std::uint64_t bytes) {
    add({{"name", name}, {"ph", "C"}, {"ts", microseconds(time)}, {"args", {{"bytes", bytes}}}});
  }

  void name_thread(pid_t thread, const char* name) {
    if (!named_.insert(thread).second) return;
    add({{"name", "thread_name"}, {"ph", "M"}, {"tid", thread}, {"args", {{"name", name}}}});
  }

  void add(Event event) {
    event["pid"] = process_;
    event.emplace("tid", process_);
    const std::string line = event.dump(-1, ' ', false, Event::error_handler_t::replace);
    text_ += std::exchange(separator_, ",\n") + line;
  }

  void flush() { file_.write(std::exchange(text_, {})); }

  OutputFile file_;
  const gc::Ledger& ledger_;
  pid_t process_ = getpid();
  std::string text_;
  const char* separator_ = "[\n";
  std::set<pid_t> named_;
  std::array<nanoseconds, phase_names.size()> phase_starts_{};
  /// The helpers have all returned by the end of a collection.
  std::mutex helpers_mutex_;
  std::map<pid_t, std::vector<Span>> helpers_;
};

}  // namespace

std::unique_ptr<gc::Observer> make_timeline(const gc::HeapCore& heap) {
  return std::make_unique<Timeline>(heap);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::profiling
