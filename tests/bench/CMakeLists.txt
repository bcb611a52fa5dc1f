add_dependencies(tests thunkery-bench thunkery-empty-heap thunkery-microbench)
expect_output(bench.prints-the-checksum "^21049965\n$" thunkery-bench deep 100000)
expect_output(bench.names-the-workloads "no workload \"tree\".*lists, sieve" thunkery-bench tree 1)
expect_output(bench.refuses-a-bad-size "from 0 to 28, not \"40\"" thunkery-bench trees 40)
expect_output(bench.reports-exhaustion "exhausted.*max-heap"
  ${CMAKE_COMMAND} -E env THUNKERY_OPTIONS=max-heap=8M $<TARGET_FILE:thunkery-bench> trees 20)
expect_output(empty-heap "created and destroyed  [0-9.]+ us" thunkery-empty-heap)
add_test(NAME microbench COMMAND thunkery-microbench --benchmark_min_time=0
  "--benchmark_filter=-MiB:1024|/100000000|^feature/.*/1[0-9]{5}")
expect_output(microbench.table "a handle, [a-z ]+ . 10 . [0-9.]+ . [0-9.]+ . 1000000 . [0-9.]+ . [0-9.]+ ."
  thunkery-microbench --table --benchmark_min_time=0 --benchmark_filter=/handle/)
add_test(NAME comparison-runner WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND Python3::Interpreter -B -m unittest discover -s tests/bench -t .)
add_test(NAME bench.tool COMMAND Python3::Interpreter -B
  ${CMAKE_CURRENT_SOURCE_DIR}/tool_test.py $<TARGET_FILE:thunkery-bench>)
