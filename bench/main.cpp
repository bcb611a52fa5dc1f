// thunkery-bench NAME SIZE: runs one workload and prints its checksum.
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>

#include "workloads/workloads.hpp"

namespace {

int usage(const std::string& problem) {
  const auto name = [](std::string* out, const auto& workload) { *out += workload.name; };
  absl::FPrintF(stderr,
                "%susage: thunkery-bench NAME SIZE\n"
                "NAME is one of %s.\n"
                "THUNKERY_OPTIONS configures the heap: try \"verify,stats\".\n",
                problem, absl::StrJoin(workloads::all, ", ", name));
  return 2;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) return usage("");
  const std::string name = absl::AsciiStrToLower(argv[1]);
  const auto* workload =
      std::find_if(workloads::all.begin(), workloads::all.end(),
                   [&](const auto& candidate) { return candidate.name == name; });
  if (workload == workloads::all.end()) {
    return usage(absl::StrFormat("thunkery-bench: there is no workload \"%s\"\n", argv[1]));
  }
  workloads::Size size = 0;
  if (!absl::SimpleAtoi(argv[2], &size) || size < 0 || size > workload->max_size) {
    return usage(absl::StrFormat(
        "thunkery-bench: the size of %s is a whole number from 0 to %d, not \"%s\"\n", name,
        workload->max_size, argv[2]));
  }

  thunkery::Heap heap{{.conservative = workload->needs_conservative_roots}};
  thunkery::Mutator mutator{heap};
  absl::PrintF("%d\n", workload->run(mutator, size));
  return std::fflush(stdout) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  absl::FPrintF(stderr, "%s\n", error.what());
  return 1;
}
