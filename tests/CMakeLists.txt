enable_language(ASM)
find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

# `./dev test` builds `library-tests`, and runs the tests that have the label `library`. Those need
# only the library's dependencies, GoogleTest and Python. `tests` builds all that any test needs.
add_custom_target(library-tests)
add_custom_target(tests)
add_dependencies(tests library-tests)
string(REGEX MATCH -fsanitize sanitized "${CMAKE_CXX_FLAGS}")

function(add_embedding name source library)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

function(expect_output name pattern)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "${pattern}" ENVIRONMENT THUNKERY_OPTIONS=)
endfunction()

# Adds a test NAME that is skipped, in place of those that need the TOOL that is missing.
function(skip_for_lack_of tool name)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/lacks ${tool})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Skips the rest of the calling folder, as a test NAME, unless each program after NAME is installed.
macro(require_programs name)
  foreach(program ${ARGN})
    unset(program_path)
    find_program(program_path ${program} NO_CACHE)
    if(NOT program_path)
      skip_for_lack_of(${program} ${name})
      return()
    endif()
  endforeach()
endmacro()

# CTest does not give a folder's label to a test that sets its own WORKING_DIRECTORY.
function(add_library_tests folder)
  add_subdirectory(${folder})
  set_property(DIRECTORY ${folder} PROPERTY LABELS library)
endfunction()

function(add_python_3_11_tests folder)
  if(Python3_VERSION VERSION_LESS 3.11)
    skip_for_lack_of("Python 3.11" ${folder})
  else()
    add_subdirectory(${folder})
  endif()
endfunction()

add_library_tests(model)

set(suite_sources
  c/closures_test.c
  c/driver.cpp
  c/machine_test.c
  c/outside_test.c
  closures/abi_probe.S
  closures/abi_test.cpp
  closures/array_test.cpp
  closures/big_integer_test.cpp
  closures/blank_test.cpp
  closures/constructor_test.cpp
  closures/reshape_test.cpp
  closures/runtime_table_test.cpp
  closures/static_test.cpp
  closures/table_test.cpp
  closures/value_test.cpp
  gc/barrier_test.cpp
  gc/conservative_test.cpp
  gc/generations_test.cpp
  gc/laziness_test.cpp
  gc/lifetime_test.cpp
  gc/major_test.cpp
  gc/max_heap_test.cpp
  gc/options_test.cpp
  gc/pinning_test.cpp
  gc/pool_test.cpp
  gc/roots_test.cpp
  gc/sizing_test.cpp
  gc/stack_test.cpp
  gc/system_test.cpp
  gc/workloads_test.cpp
  machine/asynchronous_test.cpp
  machine/caf_test.cpp
  machine/continuation_test.cpp
  machine/exception_test.cpp
  machine/function_test.cpp
  machine/restart_test.cpp
  machine/thunk_test.cpp
  model/model_test.cpp
  profiling/output_file_test.cpp
  profiling/statistics_test.cpp
  support/lazy.cpp
  threads/foreign_test.cpp
  threads/fork_test.cpp
  threads/heap_mutex_test.cpp
  threads/interrupt_test.cpp
  threads/mutators_test.cpp
  threads/parallel_test.cpp
  threads/poll_test.cpp
  threads/races_test.cpp
  threads/register_limit_test.cpp
  threads/signal_test.cpp
  threads/two_heaps_test.cpp
  threads/waiting_test.cpp
  verify/campaign_test.cpp
  verify/inspect_test.cpp
  verify/invariant_test.cpp
  verify/looks_like_test.cpp
  verify/misuse_test.cpp
  verify/protect_test.cpp
  verify/report_test.cpp
  verify/special_kind_test.cpp
  verify/verify_option_test.cpp
  weak/ephemeron_test.cpp
  weak/finalizer_test.cpp
  weak/identity_test.cpp
  weak/resource_test.cpp
  weak/stable_pointer_test.cpp
  weak/waiting_finalizer_test.cpp)

# The suite runs no other program, except in these tests.
set(graphviz_tests *Graphviz*)
find_program(THUNKERY_DOT dot NO_CACHE)
if(NOT THUNKERY_DOT)
  skip_for_lack_of(dot graphviz)
endif()

# One suite, built for each variant.
foreach(variant IN LISTS THUNKERY_VARIANTS)
  thunkery_variant_suffix(${variant} suffix)
  set(suite thunkery-tests${suffix})
  add_executable(${suite} ${suite_sources})
  set_target_properties(${suite} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 15)
  target_include_directories(${suite} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${suite} SYSTEM PRIVATE ${THUNKERY_GMP_HEADERS})
  target_compile_definitions(${suite} PRIVATE
    THUNKERY_SOURCE_DIR="${PROJECT_SOURCE_DIR}" THUNKERY_BINARY_DIR="${PROJECT_BINARY_DIR}"
    $<$<BOOL:${sanitized}>:THUNKERY_TESTS_SANITIZED> $<$<BOOL:${THUNKERY_QEMU}>:THUNKERY_TESTS_EMULATED>)
  # Optimising GoogleTest's macros is most of the time that CI takes, so one variant has it in full.
  if(suffix)
    target_compile_options(${suite} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  endif()
  target_link_libraries(${suite} PRIVATE
    model${suffix} workloads${suffix} thunkery::big-integer${suffix} ${THUNKERY_GMP}
    absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::strings GTest::gmock_main
    nlohmann_json::nlohmann_json)
  set(discovery TEST_PREFIX ${variant}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 600 ENVIRONMENT THUNKERY_OPTIONS=)
  gtest_discover_tests(${suite} TEST_FILTER -${graphviz_tests} ${discovery} LABELS library)
  if(THUNKERY_DOT)
    gtest_discover_tests(${suite} TEST_FILTER ${graphviz_tests} ${discovery})
  endif()
  add_dependencies(library-tests ${suite})
endforeach()
# Not every target gives C code unwind tables by default.
set_source_files_properties(c/outside_test.c PROPERTIES COMPILE_FLAGS -funwind-tables)
set_source_files_properties(c/closures_test.c c/machine_test.c c/outside_test.c
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(default IN_LIST THUNKERY_VARIANTS)
  add_library_tests(soak)
  add_subdirectory(fuzz)
endif()

# Sanitizers replace malloc and inflate memory, which the rest would only measure.
if(NOT sanitized AND NOT CMAKE_CROSSCOMPILING AND default IN_LIST THUNKERY_VARIANTS)
  add_library_tests(dev)
  add_library_tests(embedding)
  add_test(NAME layers COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py)
  # A child can inherit the guard of a function's static half taken: see Lasting.
  add_test(NAME Fork.NoFunctionHasAGuardedStatic COMMAND ${CMAKE_NM} -C $<TARGET_FILE:thunkery::thunkery>)
  set_tests_properties(Fork.NoFunctionHasAGuardedStatic PROPERTIES
    PASS_REGULAR_EXPRESSION "guard variable for thunkery::"
    FAIL_REGULAR_EXPRESSION "guard variable for [^\n]*\\)::[a-z_]+\n")
  set_tests_properties(layers Fork.NoFunctionHasAGuardedStatic PROPERTIES LABELS library)

  if(THUNKERY_PROGRAMS)
    add_python_3_11_tests(bench)
    add_subdirectory(debugging)
    add_python_3_11_tests(lazy)
    add_python_3_11_tests(profiling)
    add_subdirectory(protocols)
    if(TARGET thunkery-ocamlrun)
      add_python_3_11_tests(ocamlrun)
    endif()
  endif()
endif()
