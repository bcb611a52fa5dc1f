#include "tool/sweep.hpp"

#include <absl/strings/match.h>

#include <algorithm>
#include <chrono>

#include "tool/child.hpp"
#include "tool/mutators.hpp"

namespace tool {
namespace {

double seconds(std::chrono::duration<double> time) { return time.count(); }

Json measure_here(const Job& job, const thunkery::Options& options) {
  const auto start = std::chrono::steady_clock::now();
  thunkery::Heap heap{options};
  const Outcome outcome = run_on_mutators(heap, job);
  const double wall_s = seconds(std::chrono::steady_clock::now() - start);
  const thunkery::Statistics statistics = heap.statistics();
  const double collector_s = seconds(statistics.collection_time);
  Json figures{
      {"wall_s", wall_s},
      {"collector_s", collector_s},
      {"without_collection_s", wall_s - collector_s},
      {"allocated_bytes_per_s", static_cast<double>(statistics.allocated_bytes) / wall_s},
      {"collections", statistics.collections()},
      {"minor_pause_median_s", seconds(statistics.minor_pauses.percentile(0.5))},
      {"minor_pause_p99_s", seconds(statistics.minor_pauses.percentile(0.99))},
      {"longest_pause_s", seconds(statistics.longest_pause)},
  };
  if (outcome.stalls) {
    figures["worst_stall_s"] = seconds(outcome.stalls->worst);
    figures["stalls_over_1_ms"] = outcome.stalls->over_1_ms;
  }
  return {{"checksum", outcome.checksum},
          {"figures", figures},
          {"statistics", Json::parse(to_json(statistics))}};
}

void fail(Json& setting, const char* outcome, const std::string& message) {
  setting["outcome"] = outcome;
  setting["message"] = message;
}

void add_run(Json& setting, const Request& request) {
  thunkery::Options options = request.options;
  options.nursery = setting["nursery_bytes"];
  options.max_heap = setting["max_heap_bytes"];
  const ChildResult child = run_in_child([&] { return measure_here(request.job, options).dump(); });
  if (child.answer.empty()) {
    // The workloads in C exit with the error's text, so that is all there is to go by.
    const bool is_too_small = absl::StrContains(child.failure, "exhausted") ||
                              absl::StrContains(child.failure, "half of max-heap");
    // An OptionError goes on to list the options.
    fail(setting, is_too_small ? "too small" : "failed",
         child.failure.substr(0, child.failure.find(". The options are")));
    return;
  }
  Json run = Json::parse(child.answer);
  run["figures"]["peak_resident_bytes"] = child.peak_resident_bytes;
  run["figures"]["cpu_s"] = child.cpu_s;
  setting["runs"].push_back(run);
}

Json spread_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  return {{"median", median}, {"least", values.front()}, {"most", values.back()}};
}

Json summary_of(const Json& runs) {
  Json summary;
  for (const auto& figure : runs[0]["figures"].items()) {
    std::vector<double> values;
    for (const Json& run : runs) values.push_back(run["figures"][figure.key()]);
    summary[figure.key()] = spread_of(values);
  }
  return summary;
}

Json heading_of(const Request& request) {
  const Job& job = request.job;
  Json heading{{"workload", job.workload->name},
               {"size", job.size},
               {"threads", job.threads},
               {"word_bytes", thunkery::word_size},
               {"repetitions", request.repetitions},
               {"checksum", nullptr}};
  if (job.workload->serve != nullptr) heading["has_stalls"] = true;
  if (job.synthetic) {
    heading["synthetic"] = {{"object_bytes", job.synthetic->object_bytes},
                            {"survival", job.synthetic->survival},
                            {"mutation", job.synthetic->mutation},
                            {"live_bytes", job.synthetic->live_bytes}};
  }
  return heading;
}

}  // namespace

Json sweep(const Request& request) {
  Json settings;
  for (const std::size_t max_heap : request.max_heaps) {
    for (const std::size_t nursery : request.nurseries) {
      settings.push_back({{"nursery_bytes", nursery},
                          {"max_heap_bytes", max_heap},
                          {"outcome", "ok"},
                          {"runs", Json::array()}});
    }
  }
  for (std::size_t round = 0; round < request.repetitions; ++round) {
    for (Json& setting : settings) {
      if (setting["outcome"] == "ok") add_run(setting, request);
    }
  }

  Json document = heading_of(request);
  for (Json& setting : settings) {
    const Json runs = setting["runs"];
    for (const Json& run : runs) {
      if (document["checksum"].is_null()) document["checksum"] = run["checksum"];
      if (run["checksum"] != document["checksum"]) {
        fail(setting, "failed", "the checksum changed to " + run["checksum"].dump());
      }
    }
    if (setting["outcome"] == "ok") setting["summary"] = summary_of(runs);
  }
  document["settings"] = settings;
  return document;
}

bool has_fault(const Json& document) {
  return std::any_of(document["settings"].begin(), document["settings"].end(),
                     [](const Json& setting) { return setting["outcome"] == "failed"; });
}

}  // namespace tool
