// thunkery-bench: runs a workload, or measures it. docs/bench-tool.md is its manual.
#include <absl/strings/str_format.h>

#include <cstdio>
#include <exception>

#include "tool/mutators.hpp"
#include "tool/request.hpp"
#include "tool/sweep.hpp"
#include "tool/table.hpp"

namespace tool {
namespace {

bool print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0) return true;
  std::perror("thunkery-bench: cannot write to standard output");
  return false;
}

/// Gives whether all went well.
bool serve(const Request& request) {
  using Action = Request::Action;
  if (request.action == Action::help) return print(help());
  if (request.action == Action::list) return print(workload_list());
  if (request.action == Action::checksum) {
    thunkery::Heap heap{request.options};
    const Outcome outcome = run_on_mutators(heap, request.job);
    return print(
        absl::StrFormat("%d\n%s", outcome.checksum, outcome.stalls ? outcome.stalls->line() : ""));
  }
  const Json document = sweep(request);
  return print(request.action == Action::table
                   ? as_table(document)
                   : document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n") &&
         !has_fault(document);
}

}  // namespace
}  // namespace tool

int main(int argc, char** argv) try {
  return tool::serve(tool::parse_request({argv + 1, argv + argc})) ? 0 : 1;
} catch (const tool::UsageError& error) {
  absl::FPrintF(stderr, "thunkery-bench: %s\nTry thunkery-bench --help.\n", error.what());
  return 2;
} catch (const std::exception& error) {
  absl::FPrintF(stderr, "%s\n", error.what());
  return 1;
}
