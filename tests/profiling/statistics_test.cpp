#include <absl/strings/str_split.h>
#include <pthread.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "tests/support/files.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/threads.hpp"

namespace thunkery::test {
namespace {

using std::chrono::nanoseconds;

TEST(Pauses, PercentilesAreWithinFourPerCentAtAnyScale) {
  for (const std::int64_t unit : {3, 1000, 7'777'777}) {
    Pauses pauses;
    for (std::int64_t i = 1000; i > 0; --i) pauses.add(nanoseconds{i * unit});
    for (const double fraction : {0.1, 0.5, 0.9, 0.99}) {
      const double exact = fraction * 1000 * static_cast<double>(unit);
      EXPECT_NEAR(static_cast<double>(pauses.percentile(fraction).count()), exact, exact * 0.04);
    }
    EXPECT_EQ(pauses.percentile(1).count(), 1000 * unit);
    EXPECT_EQ(pauses.total.count(), sum_to(1000) * unit);
    std::uint64_t shorter = 0;
    for (const auto& [bound, count] : pauses.histogram()) {
      EXPECT_EQ(shorter += count, std::min<std::int64_t>((bound.count() - 1) / unit, 1000));
    }
    EXPECT_EQ(shorter, pauses.count());
  }
}

TEST(Pauses, NoneOrAnAbsurdOneIsFine) {
  Pauses pauses;
  EXPECT_EQ(pauses.percentile(0.5), nanoseconds{});
  pauses.add(std::chrono::hours{1000});
  EXPECT_EQ(pauses.percentile(0.5), std::chrono::hours{1000});
}

TEST(Stats, ArePrintedWhenTheHeapEndsAndOnlyIfAsked) {
  const auto printed_with = [](const char* options) {
    testing::internal::CaptureStderr();
    Runtime{options}.allocate_garbage(2 * mib + 100 * kib);
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_THAT(printed_with("stats"),
              AllOf(HasSubstr(" 2.1 MiB allocated"), testing::ContainsRegex("minor +2 "),
                    testing::ContainsRegex("major +0 "), HasSubstr("productivity")));
  EXPECT_THAT(printed_with("log"),
              testing::ContainsRegex("#1 +minor.*\n.*#2 +minor.* 1.0 allocated"));
  EXPECT_EQ(printed_with(""), "");
}

TEST(Stats, TheListenerTheLogAndTheSummaryAgree) {
  const Folder folder;
  std::vector<CollectionReport> reports;
  {
    Runtime runtime{folder.option("stats-json", "stats") + folder.option("log-json", "log")};
    runtime.heap.set_collection_listener(
        [&](const CollectionReport& report) { reports.push_back(report); });
    const Root list{runtime.mutator, range(runtime.mutator, 1, cells_in(8 * mib))};
    collect(runtime.mutator, Collection::shrinking);
  }
  const auto summary = nlohmann::json::parse(folder.read("stats"));
  const std::vector<std::string> lines =
      absl::StrSplit(folder.read("log"), '\n', absl::SkipEmpty());
  ASSERT_EQ(lines.size(), reports.size());
  std::map<std::string, std::uint64_t> totals;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    EXPECT_EQ(lines[i], to_json(reports[i]));
    const auto line = nlohmann::json::parse(lines[i]);
    EXPECT_EQ(line["number"], i + 1);
    ++totals[line["extent"]];
    for (const char* name : {"allocated_bytes", "copied_bytes", "marked_bytes", "pause_ns"})
      totals[name] += line[name].get<std::uint64_t>();
  }
  for (const char* name : {"allocated_bytes", "copied_bytes", "marked_bytes"})
    EXPECT_EQ(summary[name], totals[name]) << name;
  EXPECT_EQ(summary["collection_time"], totals["pause_ns"]);
  EXPECT_EQ(summary["minor_pauses"]["count"], totals["minor"] + totals["promotion"]);
  EXPECT_EQ(summary["major_pauses"]["count"], totals["major"] + totals["compaction"]);
  // The last two were one pause.
  EXPECT_GE(summary["longest_pause"], reports.back().pause_ns + reports.rbegin()[1].pause_ns);
  EXPECT_EQ(totals["compaction"], 1U);
  EXPECT_EQ(reports.back().live_bytes / mib, 8U);
}

TEST(Stats, APauseIncludesStoppingTheThreads) {
  constexpr std::chrono::nanoseconds delay = std::chrono::milliseconds{30};
  Runtime runtime{""};
  CollectionReport latest{};
  runtime.heap.set_collection_listener([&](const CollectionReport& report) { latest = report; });
  std::atomic<bool> is_attached = false;
  const std::jthread slow{[&] {
    Mutator own{runtime.heap};
    is_attached = true;
    while (!is_poll_due(own)) std::this_thread::yield();
    std::this_thread::sleep_for(delay);
    poll(own);
  }};
  await(runtime.mutator, [&] { return is_attached.load(); });
  runtime.minor();
  // A sleep is never shorter than it was asked to be, so no machine is too fast or too slow for
  // this.
  EXPECT_GE(latest.stopping_ns, delay.count());
  EXPECT_GT(latest.pause_ns, latest.stopping_ns);
  EXPECT_GE(runtime.statistics().longest_pause, delay);
  EXPECT_GE(runtime.statistics().minor_pauses.longest, delay);
}

TEST(Stats, APauseIncludesGivingMemoryBack) {
  Runtime runtime{""};
  Root<> buffer{runtime.mutator, make_raw_array<char>(runtime.mutator, 128 * mib)};
  std::uint64_t footprint_when_timed = 0;
  runtime.heap.set_collection_listener(
      [&](const CollectionReport& report) { footprint_when_timed = report.footprint_bytes; });
  buffer = Value{};
  runtime.major();
  EXPECT_LT(footprint_when_timed, 40 * mib);
  EXPECT_EQ(footprint_when_timed, runtime.statistics().footprint_bytes);
}

TEST(StatsDeathTest, AreWrittenIfTheProcessExitsWithItsHeap) {
  if (is_emulated) GTEST_SKIP() << "qemu cannot fork a process that has had threads";
  EXPECT_EXIT(
      {
        Runtime runtime{"stats"};
        runtime.allocate_garbage(3 * mib);
        std::exit(3);  // NOLINT(concurrency-mt-unsafe)
      },
      testing::ExitedWithCode(3), " 3.0 MiB allocated");
}

TEST(Observers, LeaveErrnoAndARequestToCancelAsTheyWere) {
  const Folder folder;
  bool has_finished = false;
  std::thread{[&] {
    {
      Runtime runtime{folder.option("profile", "p") + folder.option("log", "l")};
      pthread_cancel(pthread_self());
      errno = EDOM;
      range(runtime.mutator, 1, cells_in(30 * mib));
      EXPECT_EQ(errno, EDOM);
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
    has_finished = true;
  }}.join();
  EXPECT_TRUE(has_finished);
}

TEST(Observers, ChangeNoCounter) {
  const Folder folder;
  const auto counters_with = [](const std::string& options) {
    Runtime runtime{options + "workers=1"};
    runtime.replace_at_random(100, 2 * mib, 20 * mib);
    return Counters{runtime.statistics()};
  };
  EXPECT_EQ(counters_with(folder.option("profile", "p") + folder.option("timeline", "t") +
                          folder.option("log", "l") + "profile-interval=4K,"),
            counters_with(""));
}

}  // namespace
}  // namespace thunkery::test
