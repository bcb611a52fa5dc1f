# Thunkery under other tools: the dynamic linker, gdb, AddressSanitizer and Valgrind.

find_program(THUNKERY_GDB gdb NO_CACHE)
if(THUNKERY_GDB)
  foreach(variant IN LISTS THUNKERY_VARIANTS)
    thunkery_variant_suffix(${variant} suffix)
    add_embedding(debuggee${suffix} debuggee.cpp thunkery::thunkery${suffix})
    target_compile_options(debuggee${suffix} PRIVATE -g -O0)
    add_dependencies(tests debuggee${suffix})
    add_test(NAME ${variant}.gdb COMMAND
      Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/gdb_test.py $<TARGET_FILE:debuggee${suffix}>)
    set_tests_properties(${variant}.gdb PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
else()
  skip_for_lack_of(gdb gdb)
endif()

# A kernel that randomises 32 bits of an address can load a PIE where GCC 12's runtime keeps its heap.
add_embedding(stale-read-asan stale_read.cpp "thunkery::thunkery;-fsanitize=address;-no-pie")
target_compile_options(stale-read-asan PRIVATE -fsanitize=address)
add_dependencies(tests stale-read-asan)
# Looking for leaks takes ptrace, which a container may forbid.
set(asan ${CMAKE_COMMAND} -E env ASAN_OPTIONS=detect_leaks=0 $<TARGET_FILE:stale-read-asan>)
foreach(place block hole)
  expect_output(asan.sees-a-free-${place} "use-after-poison" ${asan} ${place})
endforeach()
expect_output(asan.sees-nothing-else "^read 1\n$" ${asan} none)

find_program(THUNKERY_VALGRIND valgrind NO_CACHE)
if(THUNKERY_VALGRIND AND THUNKERY_VALGRIND_HEADER)
  include(valgrind.cmake)
else()
  skip_for_lack_of("Valgrind and its headers" valgrind)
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

add_dependencies(tests thunkery-demo)
expect_output(demo "deep 200000: checksum 42099860.*missed-array-barrier.*field 42 of Array" thunkery-demo)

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
