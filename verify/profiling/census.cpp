// `census`: the bytes alive under each name after every major collection, in hp2ps's format.
#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>
#include <map>

#include "gc/heap_core.hpp"
#include "verify/closure_index.hpp"
#include "verify/profiling/output_file.hpp"
#include "verify/profiling/profiling.hpp"

namespace thunkery::inline THUNKERY_VARIANT::profiling {

namespace {

bool has_balanced_parentheses(std::string_view name) {
  int depth = 0;
  for (const char c : name) {
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (depth < 0) return false;
  }
  return depth == 0;
}

/// hp2ps reads a name up to a space, and copies it into a PostScript string. What would end either,
/// or pass for a number, a string or a keyword, is written as in a URL.
std::string hp_name(std::string_view name) {
  constexpr std::array<std::string_view, 7> keywords{
      "JOB", "DATE", "SAMPLE_UNIT", "VALUE_UNIT", "MARK", "BEGIN_SAMPLE", "END_SAMPLE"};
  constexpr std::size_t longest = 200;
  name = name.empty() ? "(unnamed)" : name.substr(0, longest);
  const std::string_view unsafe = has_balanced_parentheses(name) ? " \"%\\" : " \"%\\()";
  const bool is_mistakable = absl::ascii_isdigit(static_cast<unsigned char>(name[0])) ||
                             std::find(keywords.begin(), keywords.end(), name) != keywords.end();
  std::string written;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (absl::ascii_iscntrl(byte) || unsafe.find(c) != std::string_view::npos ||
        (written.empty() && is_mistakable)) {
      absl::StrAppendFormat(&written, "%%%02X", byte);
    } else {
      written += c;
    }
  }
  return written;
}

std::string date_text() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %R", localtime_r(&now, &local))};
}

class Census final : public gc::Observer {
 public:
  explicit Census(const Options& options)
      : file_{"census", options.census},
        interval_{options.census_interval},
        next_at_{interval_after(0, 0)} {
    file_.write(
        absl::StrFormat("JOB \"%s\"\nDATE \"%s\"\nSAMPLE_UNIT \"ms\"\nVALUE_UNIT \"bytes\"\n",
                        hp_name(program_invocation_short_name), date_text()));
    write_sample({}, {});
  }

  [[nodiscard]] bool schedules_collections() const override { return true; }
  [[nodiscard]] bool wants_major_collection(const gc::HeapCore& heap) const override {
    return clock_of(heap) >= next_at_;
  }

  void after_collection(gc::HeapCore& heap, const CollectionReport& report) override {
    if (report.extent != THK_EXTENT_MAJOR) return;
    next_at_ = clock_of(heap) + interval_after(heap.counters.allocated_bytes, report.live_bytes);
    const std::chrono::nanoseconds start = heap.ledger.now();
    write_sample(mutator_time(heap, start), count(heap));
    own_time_ += heap.ledger.now() - start;
  }

  void at_end(gc::HeapCore& heap) override {
    write_sample(mutator_time(heap, heap.ledger.now()), {});
    file_.close();
  }

 private:
  using Counts = std::map<std::string, std::uint64_t>;

  /// A deep recursion may allocate nothing but stack.
  static std::uint64_t clock_of(const gc::HeapCore& heap) {
    return heap.counters.allocated_bytes + heap.occupancy().besides_closures;
  }

  /// A long run has some hundreds of samples, and a census costs at most a few times the
  /// allocation.
  [[nodiscard]] std::uint64_t interval_after(std::uint64_t allocated, std::uint64_t live) const {
    return interval_ != 0 ? interval_
                          : std::max({std::uint64_t{256} << 10U, allocated / 32, live / 8});
  }

  [[nodiscard]] std::chrono::nanoseconds mutator_time(const gc::HeapCore& heap,
                                                      std::chrono::nanoseconds now) const {
    return now - heap.counters.collection_time - own_time_;
  }

  static Counts count(const gc::HeapCore& heap) {
    verifier::Findings findings;
    const verifier::ClosureIndex index{heap, findings};
    SideMap<Word, std::uint64_t> by_table;
    heap.generations.for_each_block([&](const gc::Block& block) {
      index.for_each_closure(block, [&](const Closure& closure) {
        by_table[closure.info().header()] += closure.size_in_words() * word_size;
      });
    });
    Counts counts{{"(stacks,tables)", heap.occupancy().besides_closures}};
    for (const auto& [header, bytes] : by_table)
      counts[hp_name(Info { header } -> name())] += bytes;
    return counts;
  }

  void write_sample(std::chrono::duration<double, std::milli> time, const Counts& counts) {
    std::string text = absl::StrFormat("BEGIN_SAMPLE %.6f\n", time.count());
    for (const auto& [name, bytes] : counts) absl::StrAppendFormat(&text, "%s\t%d\n", name, bytes);
    absl::StrAppendFormat(&text, "END_SAMPLE %.6f\n", time.count());
    file_.write(text);
  }

  OutputFile file_;
  std::uint64_t interval_;
  std::uint64_t next_at_;
  std::chrono::nanoseconds own_time_{};
};

}  // namespace

std::unique_ptr<gc::Observer> make_census(const Options& options) {
  return std::make_unique<Census>(options);
}

}  // namespace thunkery::inline THUNKERY_VARIANT::profiling
