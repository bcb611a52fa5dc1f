// The collections that the random mutator asks for, and what the heap says of its own work.
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "tests/model/api.hpp"
#include "tests/model/random_mutator.hpp"

namespace thunkery::test {
namespace {

using Reports = std::vector<CollectionReport>;

/// Until the result is destroyed.
auto listen(Mutator& mutator, Reports& reports, bool in_c) {
  thk_heap* const heap = thk_heap_of(&mutator.registers());
  const auto note = [](const CollectionReport* report, void* all) {
    static_cast<Reports*>(all)->push_back(*report);
  };
  if (in_c) {
    unless_failed(thk_set_collection_listener(heap, note, &reports));
  } else {
    mutator.heap().set_collection_listener(
        [&](const CollectionReport& report) { reports.push_back(report); });
  }
  return absl::Cleanup{[&mutator, heap, in_c] {
    if (!in_c) return mutator.heap().set_collection_listener({});
    thk_set_collection_listener(heap, nullptr, nullptr);
  }};
}

bool has_field(const std::string& json, const char* name, std::uint64_t value) {
  return absl::StrContains(json, absl::StrCat("\"", name, "\":", value, ","));
}

void check_reports(const Reports& reports, Counters expected, const Counters& after, bool in_c) {
  for (const CollectionReport& report : reports) {
    if (report.extent == THK_EXTENT_PROMOTION) ++expected.promotions_in_place;
    if (report.extent == THK_EXTENT_MINOR) ++expected.minor_collections;
    if (report.extent >= THK_EXTENT_MAJOR) ++expected.major_collections;
    expected.copied_bytes += report.copied_bytes;
    require(report.number == expected.collections(), "a report is out of turn");
    const std::string json =
        in_c ? text_from(thk_format_report(&report, THK_JSON)) : to_json(report);
    const std::string text =
        in_c ? text_from(thk_format_report(&report, THK_TEXT)) : to_string(report);
    require(has_field(json, "number", report.number) &&
                absl::StrContains(text, absl::StrCat("#", report.number, " ")),
            "a report is written wrongly");
  }
  require(expected.collections() == after.collections() &&
              expected.major_collections == after.major_collections &&
              expected.copied_bytes == after.copied_bytes,
          "the reports do not add up to the statistics");
}

void check_pauses(const Pauses& pauses, std::uint64_t collections) {
  std::uint64_t counted = 0;
  for (const Pauses::Bucket& bucket : pauses.histogram()) counted += bucket.count;
  require(pauses.count() == collections && counted == collections, "a pause was not counted once");
  require(
      pauses.percentile(0.5) <= pauses.percentile(0.9) && pauses.percentile(1) == pauses.longest,
      "the percentiles are out of order");
}

/// An interpreter's calls, of which there is no end.
struct EndlessCalls {
  void walk(const std::function<bool(SourceFrame)>& add) {
    ++walks;
    int line = 0;
    while (line < 10'000 && add({"walked", "model", line + 1})) ++line;
    was_cut_wrongly |= line == 0 || line == 10'000;
  }

  int walks = 0;
  bool was_cut_wrongly = false;
};

}  // namespace

void RandomMutator::collect_one(Collection kind) {
  // A heap has one listener.
  if (!is_alone()) return api().collect(kind);
  const Counters before = statistics();
  Reports reports;
  const auto listening = listen(mutator_, reports, in_c());
  api().collect(kind);
  const Counters after = statistics();
  check_reports(reports, before, after, in_c());
  require(kind == Collection::minor ? !reports.empty()
                                    : after.major_collections > before.major_collections,
          "a collection was left out");
  if (ambiguous_.empty() && hides_stale_words_ && !heap_.options().conservative)
    require(after.ambiguous_roots == before.ambiguous_roots, "a skipped word was scanned");
}

/// Makes it likely enough that closures move here.
void RandomMutator::stir() {
  if (one_in(50)) return collect(mutator_, Collection::minor);
  make_raw_array<char>(mutator_, below(scale_));
}

/// No thread can collect while this one is between safe points.
void RandomMutator::read_statistics() {
  const Statistics now = statistics();
  check_pauses(now.minor_pauses, now.minor_collections + now.promotions_in_place);
  check_pauses(now.major_pauses, now.major_collections);

  const auto [name, expected] = choices_.one_of<std::pair<const char*, std::uint64_t>>(
      {{"minor_collections", now.minor_collections},
       {"copied_bytes", now.copied_bytes},
       {"cafs_reset", now.cafs_reset}});
  if (in_c()) {
    std::uint64_t found = 0;
    unless_failed(thk_statistic(c_heap_, name, &found));
    require(found == expected, "a statistic differs");
  } else {
    const auto all = named_counters(now);
    require(std::count(all.begin(), all.end(), std::pair{std::string{name}, expected}) == 1,
            "a named counter differs");
  }
  const std::string json =
      in_c() ? text_from(thk_format_statistics(c_heap_, THK_JSON)) : to_json(now);
  const std::string text =
      in_c() ? text_from(thk_format_statistics(c_heap_, THK_TEXT)) : to_string(now);
  require(has_field(json, name, expected) && absl::StrContains(text, "MiB allocated"),
          "the statistics are written wrongly");
}

void RandomMutator::walk_frames() {
  EndlessCalls calls;
  const absl::Cleanup remove = [&] {
    if (!in_c()) return mutator_.set_frame_walker({});
    thk_set_frame_walker(c_mutator_, nullptr, nullptr);
  };
  if (in_c()) {
    const auto walk = [](thk_frame_sink* sink, void* data) {
      static_cast<EndlessCalls*>(data)->walk([&](SourceFrame frame) {
        return thk_add_frame(sink, frame.function.data(), frame.file.data(), frame.line);
      });
    };
    unless_failed(thk_set_frame_walker(c_mutator_, walk, &calls));
  } else {
    mutator_.set_frame_walker([&](const auto& add) { calls.walk(add); });
  }

  // Samples fall at random, but one is all but certain in forty intervals.
  const Options& options = heap_.options();
  const bool is_sampled_often = !options.profile.empty() && options.profile_interval != 0;
  for (int i = 0; i < (is_sampled_often ? 40 : 1) && calls.walks == 0; ++i)
    make_raw_array<char>(mutator_, options.profile_interval);
  require(calls.walks != 0 ? !options.profile.empty() : !is_sampled_often,
          "the frame walker ran out of turn");
  require(!calls.was_cut_wrongly, "a profile took no frames, or took them without end");
}

}  // namespace thunkery::test
