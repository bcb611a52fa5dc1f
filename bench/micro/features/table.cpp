#include "micro/features/table.hpp"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "micro/features/features.h"
#include "micro/microbench.hpp"

struct thk_timer {
  benchmark::State& state;
};

size_t start_timing(thk_timer* timer) {
  timer->state.KeepRunningBatch(timer->state.max_iterations);
  return static_cast<size_t>(timer->state.max_iterations);
}

bool stop_timing(thk_timer* timer) { return timer->state.KeepRunning(); }

void use_on_another_thread(thk_mutator* mutator) {
  const thunkery::Heap& heap = thunkery::Mutator::of(mutator).heap();
  std::thread{[&] { benchmark::DoNotOptimize(heap.statistics().live_bytes); }}.join();
}

namespace microbench {
namespace {

struct Feature {
  const char* name;
  const char* description;
  std::array<std::size_t, 2> sizes;
  bool is_divided;
  void (*in_cpp)(Mutator&, std::size_t, thk_timer*);
  void (*in_c)(thk_mutator*, std::size_t, thk_timer*);

  [[nodiscard]] std::string name_of_run(bool is_c, std::size_t n) const {
    return absl::StrFormat("feature/%s/%s/%d", name, is_c ? "c" : "cpp", n);
  }
};

#define DESCRIBE(name, description, small, large, is_divided) \
  Feature{#name, description, {small, large}, is_divided, in_cpp::name, name##_in_c},
constexpr std::array features{FEATURES(DESCRIBE)};

void time_feature(State& state, const Feature& feature, bool is_c, std::size_t n) {
  Runtime runtime;
  thk_timer timer{state};
  if (is_c) {
    feature.in_c(&runtime.mutator.registers(), n, &timer);
  } else {
    feature.in_cpp(runtime.mutator, n, &timer);
  }
  count_peak(state, runtime);
}

class LeastTimes : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const double time = run.GetAdjustedRealTime();
      double& least = nanoseconds.try_emplace(run.run_name.function_name, time).first->second;
      least = std::min(least, time);
    }
  }

  std::map<std::string, double> nanoseconds;
};

std::string rounded(double time) {
  return absl::StrFormat("%.*f", time < 1 ? 2 : static_cast<int>(time < 10), time);
}

}  // namespace

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns them
void register_features() {
  for (const Feature& feature : features) {
    for (const std::size_t n : feature.sizes) {
      for (const bool is_c : {false, true}) {
        const std::string name = feature.name_of_run(is_c, n);
        benchmark::RegisterBenchmark(name.c_str(), time_feature, feature, is_c, n)->UseRealTime();
      }
    }
  }
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

void print_table_of_features() {
  LeastTimes times;
  const std::string filter = benchmark::GetBenchmarkFilter();
  benchmark::RunSpecifiedBenchmarks(&times, filter.empty() ? "^feature/" : filter);
  absl::PrintF("| Nanoseconds to | Small n | C++ | C | Large n | C++ | C |\n");
  absl::PrintF("|---|--:|--:|--:|--:|--:|--:|\n");
  for (const Feature& feature : features) {
    std::string row;
    bool has_a_time = false;
    for (const std::size_t n : feature.sizes) {
      absl::StrAppendFormat(&row, " %d |", n);
      for (const bool is_c : {false, true}) {
        const auto found = times.nanoseconds.find(feature.name_of_run(is_c, n));
        const bool has_run = found != times.nanoseconds.end();
        const double items = feature.is_divided ? static_cast<double>(n) : 1;
        absl::StrAppendFormat(&row, " %s |", has_run ? rounded(found->second / items) : "");
        has_a_time |= has_run;
      }
    }
    if (has_a_time) absl::PrintF("| %s |%s\n", feature.description, row);
  }
}

}  // namespace microbench
