// Runs the workloads with the heap verified at every collection, then breaks a heap on purpose.
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <exception>
#include <span>
#include <string>
#include <string_view>

#include "thunkery/thunkery.hpp"
#include "workloads/workloads.hpp"

namespace {

using namespace thunkery;  // NOLINT(google-build-using-namespace)

struct Run {
  std::string_view name;
  workloads::Checksum (*workload)(Mutator&, workloads::Size);
  workloads::Size size;
};

constexpr std::array<Run, 7> runs{{
    {"lists", workloads::lists, 20'000},
    {"sieve", workloads::sieve, 1500},
    {"trees", workloads::trees, 16},
    {"map", workloads::map, 100'000},
    {"table", workloads::table, 500'000},
    {"queue", workloads::queue, 700'000},
    {"deep", workloads::deep, 200'000},
}};

void print_indented(std::string text) {
  text.pop_back();
  absl::PrintF("    %s\n\n", absl::StrReplaceAll(text, {{"\n", "\n    "}}));
  std::fflush(stdout);
}

void run_verified(const Run& run) {
  Heap heap{{.verify = true}};
  Mutator mutator{heap};
  const auto start = std::chrono::steady_clock::now();
  const workloads::Checksum checksum = run.workload(mutator, run.size);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  absl::PrintF("%s %d: checksum %d in %.2f s, verified before and after each of %d collections\n",
               run.name, run.size, checksum, time.count(), heap.statistics().collections());
  print_indented(to_string(heap.statistics()));
}

struct Point : Constructor<> {
  double x;
  double y;
};

struct Caught {
  Violation violation;
};

/// Returns whether the verifier noticed.
bool miss_a_barrier() {
  Heap heap{{.verify = true, .use_environment = false}};
  Mutator mutator{heap};
  set_violation_handler(heap, [](std::span<const Violation> found) { throw Caught{found[0]}; });

  const Root array{mutator, make_array(mutator, 100)};
  collect(mutator, Collection::minor);
  collect(mutator, Collection::minor);  // the array is now old

  const Value point = make<Point>(mutator, 1.0, 2.0);
  std::memcpy(&array.get().closure()->fields()[42], &point, sizeof point);  // should be store()
  try {
    collect(mutator, Collection::minor);
  } catch (const Caught& caught) {
    print_indented(to_string(caught.violation));
    return true;
  }
  return false;
}

}  // namespace

int main() try {
  for (const Run& run : runs) run_verified(run);
  absl::PrintF("Now a bug on purpose: memcpy puts a young Point in element 42 of an old array.\n");
  if (!miss_a_barrier()) {
    absl::FPrintF(stderr, "thunkery-demo: the verifier did not catch it\n");
    return 1;
  }
  absl::PrintF("Any program on Thunkery gets these checks from THUNKERY_OPTIONS=verify.\n");
  return 0;
} catch (const std::exception& error) {
  absl::FPrintF(stderr, "%s\n", error.what());
  return 1;
}
