# Thunkery under other tools: the dynamic linker, gdb, AddressSanitizer and Valgrind.

foreach(variant IN LISTS THUNKERY_VARIANTS)
  thunkery_variant_suffix(${variant} suffix)
  add_embedding(debuggee${suffix} debuggee.cpp thunkery::thunkery${suffix})
  target_compile_options(debuggee${suffix} PRIVATE -g -O0)
  add_dependencies(tests debuggee${suffix})
  add_test(NAME ${variant}.gdb COMMAND
    Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/gdb_test.py $<TARGET_FILE:debuggee${suffix}>)
endforeach()

add_embedding(stale-read stale_read.cpp thunkery::thunkery)
add_embedding(stale-read-asan stale_read.cpp "thunkery::thunkery;-fsanitize=address")
target_compile_options(stale-read-asan PRIVATE -fsanitize=address)
add_dependencies(tests stale-read stale-read-asan)
foreach(place block hole)
  expect_output(asan.sees-a-free-${place} "use-after-poison" stale-read-asan ${place})
  expect_output(valgrind.sees-a-free-${place} "Invalid read" valgrind $<TARGET_FILE:stale-read> ${place})
endforeach()
expect_output(asan.sees-nothing-else "^read 1\n$" stale-read-asan none)
expect_output(valgrind.sees-nothing-else "read 1\n.* 0 errors" valgrind $<TARGET_FILE:stale-read> none)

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

  set(memcheck valgrind --quiet --fair-sched=yes --undef-value-errors=no --leak-check=no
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
endif()

function(add_shared name type)
  add_library(${name} ${type} ${name}.cpp)
  target_link_libraries(${name} PUBLIC thunkery::thunkery-shared)
endfunction()
add_shared(library SHARED)
add_shared(plugin MODULE)
target_link_libraries(plugin PRIVATE library)
add_dependencies(tests plugin)

function(add_client name compile link)
  add_embedding(client-${name} client.cpp library)
  target_compile_options(client-${name} PRIVATE ${compile})
  target_link_options(client-${name} PRIVATE ${link})
  add_dependencies(tests client-${name})
endfunction()
add_client(fixed -fno-pic -no-pie)
add_client(pie -fPIE -pie)
add_client(pic -fPIC -pie)
add_client(fixed-plain "-fno-pic;-DUSES_PLAIN" -no-pie)
add_client(pie-plain "-fPIE;-DUSES_PLAIN" -pie)

set(works "^(Answer|Emitted){raw 42}\n$")
set(copied "a copy relocation gave emitted_info this address.*liblibrary.so.*-fPIC")
foreach(client fixed pie pic)
  expect_output(shared-table.${client} ${works} client-${client} shared)
  expect_output(shared-table.${client}.dlopen ${works} client-${client} plugin $<TARGET_FILE:plugin>)
endforeach()
expect_output(emitted-table.fixed.is-refused ${copied} client-fixed register)
expect_output(emitted-table.fixed.is-diagnosed "displaced-info-table.*${copied}" client-fixed use)
expect_output(emitted-table.pic.registers ${works} client-pic register)
expect_output(emitted-table.pic.works ${works} client-pic use)
# GCC makes copy relocations in a PIE too, and Clang does not.
expect_output(emitted-table.pie "${works}|${copied}" client-pie register)
expect_output(plain-table.pie ${works} client-pie-plain shared)
expect_output(plain-table.fixed.is-refused "a PLT stub gave Plain::entry.*THUNKERY_SHARED_TABLE"
  ${CMAKE_COMMAND} -E env $<TARGET_FILE:client-fixed-plain> shared)

# A hidden function is missing from the shared library, which is made of the same objects.
add_test(NAME every-c-function-is-exported COMMAND ${CMAKE_READELF} --syms --wide
  $<TARGET_FILE:thunkery::thunkery> $<TARGET_FILE:thunkery::big-integer>)
set_tests_properties(every-c-function-is-exported PROPERTIES
  FAIL_REGULAR_EXPRESSION "GLOBAL +HIDDEN +[0-9]+ thk_")

# The reports that docs/debugging.md walks through.
function(expect_report mistake pattern)
  expect_output(mistakes.${mistake} ${pattern} ${CMAKE_COMMAND} -E env
    THUNKERY_OPTIONS=debug,track-allocations $<TARGET_FILE:thunkery-mistakes> ${mistake})
endfunction()
add_dependencies(tests thunkery-mistakes)
expect_report(root "stale-pointer.*the Point at.*backtrace  forget_a_root")
expect_report(barrier "missed-array-barrier.*field 1 of Array.*globals.*allocated.*make_triangle")
expect_report(overflow "write-past-end.*equilate.*allocated.*make_triangle")
expect_report(leak "Point{raw 3, raw 4}.*handles.*field 1 of Shape.*field 2 of Array")

add_embedding(neighbour neighbour.cpp thunkery::thunkery-shared)
add_dependencies(tests neighbour)
expect_output(shared-table.a-data-table-may-end-at-a-copy "^made\n$" neighbour)

add_embedding(unloading unloading.cpp "thunkery::thunkery;${CMAKE_DL_LIBS}")
foreach(bytes 4000 2000000)
  add_library(passage-${bytes} MODULE passage.cpp)
  target_compile_definitions(passage-${bytes} PRIVATE FRAME_BYTES=${bytes})
  add_dependencies(tests unloading passage-${bytes})
endforeach()
expect_output(backtrace.outlives-dlclose "^sampled\n$"
  unloading $<TARGET_FILE:passage-2000000> $<TARGET_FILE:passage-4000>)
