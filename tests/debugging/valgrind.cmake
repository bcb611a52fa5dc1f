# The tests that need Valgrind or its headers.

# Valgrind cannot start under the limit of a billion open files that some containers set.
set(valgrind prlimit --nofile=1024: ${THUNKERY_VALGRIND})

add_embedding(stale-read stale_read.cpp thunkery::thunkery)
add_dependencies(tests stale-read)
foreach(place block hole)
  expect_output(valgrind.sees-a-free-${place} "Invalid read"
    ${valgrind} $<TARGET_FILE:stale-read> ${place})
endforeach()
expect_output(valgrind.sees-nothing-else "read 1\n.* 0 errors"
  ${valgrind} $<TARGET_FILE:stale-read> none)

# Execute-only code. Other targets' linkers put data in the same pages.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND separate IN_LIST THUNKERY_VARIANTS)
  add_library(execute-only MODULE execute_only.cpp)
  target_compile_features(execute-only PRIVATE cxx_std_20)
  add_dependencies(tests execute-only)

  function(expect_when_execute_only name pattern program)
    cmake_parse_arguments(PARSE_ARGV 3 given "" FILTER UNDER)
    expect_output(${name} "code cannot be read.*${pattern}" ${CMAKE_COMMAND} -E env
      LD_PRELOAD=$<TARGET_FILE:execute-only> THUNKERY_EXECUTE_ONLY=$<TARGET_FILE:${program}>
      GTEST_FILTER=${given_FILTER} ${given_UNDER} $<TARGET_FILE:${program}>)
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: code stays readable")
  endfunction()

  set(memcheck ${valgrind} --quiet --fair-sched=yes --undef-value-errors=no --leak-check=no
    --exit-on-first-error=yes --error-exitcode=1 --num-callers=2
    --suppressions=${CMAKE_CURRENT_SOURCE_DIR}/execute_only.supp)
  set(longest Seed/* Campaign.* All/WorkloadTest.* *TimerTest.* Barrier.* Exhaustion.* MaxHeap.*
    Sizing.* Thunk.*)
  # Valgrind's time grows with the square of the code that runs, since each block is suppressed.
  set(quickest CafTest.* EphemeronTest.* FunctionTest.* InC.* Report.Says* Static* Table.*
    ThunkTest.*)
  list(JOIN longest : longest)
  list(JOIN quickest : quickest)
  set(all_pass "PASSED  . [0-9][0-9][0-9]+ tests")
  expect_when_execute_only(separate.execute-only ${all_pass} thunkery-tests-separate
    FILTER -${longest})
  expect_when_execute_only(separate.execute-only.valgrind ${all_pass} thunkery-tests-separate
    FILTER ${quickest} UNDER ${memcheck})
  set_tests_properties(separate.execute-only separate.execute-only.valgrind PROPERTIES
    FAIL_REGULAR_EXPRESSION "  FAILED  |==[0-9]+== ")

  expect_when_execute_only(default.execute-only.names-the-cure
    "execute-only, use the `separate` variant" readme)
  expect_when_execute_only(default.execute-only.valgrind-sees-it "in the Text segment" readme
    UNDER ${memcheck})

  # Valgrind dies if code that it must translate is really execute-only, but only on a processor
  # with protection keys. On any processor, its list of system calls shows that none makes code so.
  set(name default.execute-only.valgrind-can-still-read-code)
  expect_output(${name} "sys_mprotect.*code cannot be read" ${CMAKE_COMMAND} -E env
    LD_PRELOAD=$<TARGET_FILE:execute-only> THUNKERY_EXECUTE_ONLY=$<TARGET_FILE:readme>
    ${memcheck} --trace-syscalls=yes $<TARGET_FILE:readme>)
  set(prot_exec 4)
  set_tests_properties(${name} PROPERTIES
    FAIL_REGULAR_EXPRESSION "sys_mprotect . 0x[0-9a-f]+, [0-9]+, ${prot_exec} ")
endif()
