// What the command line asks for.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "workloads/synthetic.hpp"
#include "workloads/workloads.hpp"

namespace tool {

/// The command line, or THUNKERY_OPTIONS, is wrong.
struct UsageError : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// What one heap is given to do.
struct Job {
  const workloads::Workload* workload = nullptr;
  workloads::Size size = 0;
  /// Takes the place of the workload's own defaults.
  std::optional<workloads::Synthetic> synthetic;
  std::size_t threads = 1;
};

struct Request {
  enum class Action { help, list, checksum, table, json };

  Action action = Action::help;
  Job job;
  /// With the environment applied.
  thunkery::Options options;
  /// The sizes to sweep, in bytes. Neither is empty, and 0 is automatic.
  std::vector<std::size_t> nurseries;
  std::vector<std::size_t> max_heaps;
  std::size_t repetitions = 1;
};

/// Throws UsageError.
Request parse_request(std::span<char*> arguments);

std::string help();
std::string workload_list();

}  // namespace tool
