# The `sanitize` preset measures the coverage only of these files, which is enough for a short run
# and needs no second library. The `fuzz` preset measures all of it.
if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_FLAGS MATCHES -fsanitize=address))
  # This shows them to clang-tidy.
  add_library(fuzzers-linted OBJECT EXCLUDE_FROM_ALL
    covered_entry.cpp heap_fuzzer.cpp options_fuzzer.cpp)
  target_link_libraries(fuzzers-linted PRIVATE model)
  return()
endif()

# The arguments after the name are those of its short run.
function(add_fuzzer name)
  set(fuzzer thunkery-fuzz-${name})
  add_executable(${fuzzer} ${name}_fuzzer.cpp)
  target_compile_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${fuzzer} PRIVATE model absl::str_format absl::strings)
  add_dependencies(tests ${fuzzer})
  add_test(NAME Fuzz.${name} COMMAND ${fuzzer} -seed=1 ${ARGN})
  set_tests_properties(Fuzz.${name} PROPERTIES TIMEOUT 600)
endfunction()

# With no files to start from, libFuzzer's inputs stay too short to fill a heap.
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_custom_command(OUTPUT ${seeds} DEPENDS seeds.py
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py ${seeds})
add_custom_target(heap-seeds DEPENDS ${seeds})

add_fuzzer(heap -runs=0 -entropic=0 -detect_leaks=0 ${seeds})
add_dependencies(thunkery-fuzz-heap heap-seeds)
target_link_libraries(thunkery-fuzz-heap PRIVATE alarms)
add_fuzzer(options -runs=5000 -len_control=0 -max_len=128 -dict=${CMAKE_CURRENT_SOURCE_DIR}/options.dict)

add_executable(covered-entry covered_entry.cpp)
target_compile_options(covered-entry PRIVATE -fsanitize=fuzzer-no-link)
target_link_libraries(covered-entry PRIVATE thunkery::thunkery)
add_dependencies(tests covered-entry)
add_test(NAME Fuzz.EntryCodeKeepsItsTable COMMAND covered-entry)
