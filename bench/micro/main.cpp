// usage: thunkery-microbench [--table] [Google Benchmark's flags]
#include <benchmark/benchmark.h>

#include <string_view>

#include "micro/features/table.hpp"
#include "thunkery/thunkery.h"

int main(int argc, char** argv) {
  thk_set_error_handler(thk_exit_on_error, nullptr);
  microbench::register_features();
  benchmark::Initialize(&argc, argv);
  if (argc == 2 && std::string_view{argv[1]} == "--table") {
    microbench::print_table_of_features();
  } else if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 1;
  } else {
    benchmark::RunSpecifiedBenchmarks();
  }
  benchmark::Shutdown();
}
