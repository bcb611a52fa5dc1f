// Running a function in a process of its own, which gives it a fresh address space and its own
// peak of memory, and spares the caller if it dies.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>

namespace tool {

struct ChildResult {
  /// What the function returned. Empty if it did not.
  std::string answer;
  /// If it did not return, what it threw or last wrote to standard error, or the signal.
  std::string failure;
  std::uint64_t peak_resident_bytes = 0;
  /// User and system time, of all the child's threads.
  double cpu_s = 0;
};

/// Requires a process with one thread. Throws std::system_error.
ChildResult run_in_child(absl::FunctionRef<std::string()> body);

}  // namespace tool
