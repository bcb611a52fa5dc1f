#include "tool/table.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <cstdint>
#include <vector>

namespace tool {
namespace {

constexpr double per_mib = 1.0 / (1U << 20U);

struct Column {
  const char* title;
  const char* unit;
  const char* figure;
  const char* statistic;
  double scale;
  int decimals;
};

constexpr auto common_columns = std::to_array<Column>({
    {"wall", "s", "wall_s", "median", 1, 3},
    {"fastest", "s", "wall_s", "least", 1, 3},
    {"slowest", "s", "wall_s", "most", 1, 3},
    {"CPU", "s", "cpu_s", "median", 1, 3},
    {"GC", "s", "collector_s", "median", 1, 3},
    {"not GC", "s", "without_collection_s", "median", 1, 3},
    {"alloc", "MiB/s", "allocated_bytes_per_s", "median", per_mib, 0},
    {"pauses", "", "collections", "median", 1, 0},
    {"minor", "p99 ms", "minor_pause_p99_s", "median", 1000, 2},
    {"longest", "ms", "longest_pause_s", "median", 1000, 2},
    {"peak", "MiB", "peak_resident_bytes", "most", per_mib, 1},
});

std::vector<Column> columns_of(const Json& document) {
  std::vector<Column> columns(common_columns.begin(), common_columns.end());
  if (document.contains("has_stalls")) {
    columns.push_back({"stall", "ms", "worst_stall_s", "median", 1000, 2});
  }
  return columns;
}

std::string size_label(std::uint64_t bytes) {
  if (bytes == 0) return "auto";
  const char* unit = "BKMGT";
  for (; unit[1] != 0 && bytes % 1024 == 0; ++unit) bytes /= 1024;
  return absl::StrFormat("%d%c", bytes, *unit);
}

std::string title_of(const Json& document) {
  std::string title = absl::StrFormat("%s %d", document["workload"].get<std::string>(),
                                      document["size"].get<int>());
  if (document["threads"] != 1) {
    absl::StrAppendFormat(&title, " on each of %d threads", document["threads"].get<int>());
  }
  if (!document["checksum"].is_null()) title += ", checksum " + document["checksum"].dump();
  const int repetitions = document["repetitions"];
  return title + (repetitions == 1 ? ". One run.\n"
                                   : absl::StrFormat(". Medians of %d runs.\n", repetitions));
}

std::string row_of(const Json& setting, const std::vector<Column>& columns) {
  std::string row = absl::StrFormat("%8s %8s", size_label(setting["nursery_bytes"]),
                                    size_label(setting["max_heap_bytes"]));
  if (setting["outcome"] != "ok") {
    return absl::StrFormat("%s   %s: %s\n", row, setting["outcome"].get<std::string>(),
                           setting["message"].get<std::string>());
  }
  for (const Column& column : columns) {
    const double value = setting["summary"][column.figure][column.statistic];
    absl::StrAppendFormat(&row, " %7.*f", column.decimals, value * column.scale);
  }
  return row + "\n";
}

}  // namespace

std::string as_table(const Json& document) {
  const std::vector<Column> columns = columns_of(document);
  std::string titles = " nursery max-heap";
  std::string units(titles.size(), ' ');
  for (const Column& column : columns) {
    absl::StrAppendFormat(&titles, " %7s", column.title);
    absl::StrAppendFormat(&units, " %7s", column.unit);
  }
  std::string text = absl::StrCat(title_of(document), "\n", titles, "\n", units, "\n");
  for (const Json& setting : document["settings"]) text += row_of(setting, columns);
  return text;
}

}  // namespace tool
