# Whole programs, built as an embedder would build them.

# The first listing of a page is a whole program, and a comment in it gives its output.
function(test_listing name page library)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${page})
  file(READ ${PROJECT_SOURCE_DIR}/${page} text)
  string(REGEX MATCH "```(c|cpp)\n([^`]*// prints ([^\n]*)[^`]*)```" listing "${text}")
  if(NOT listing)
    message(FATAL_ERROR "${page} has no listing that says what it prints")
  endif()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.${CMAKE_MATCH_1})
  set(output "${CMAKE_MATCH_3}")
  file(CONFIGURE OUTPUT ${source} CONTENT "@CMAKE_MATCH_2@" @ONLY)
  # The two word sizes. The suite has all four variants.
  foreach(variant default compact)
    thunkery_variant_suffix(${variant} suffix)
    if(variant IN_LIST THUNKERY_VARIANTS)
      add_embedding(${name}${suffix} ${source} thunkery::${library}${suffix})
      add_dependencies(library-tests ${name}${suffix})
      expect_output(${variant}.${name} "^${output}\n$"
        ${CMAKE_COMMAND} -E env THUNKERY_OPTIONS=verify $<TARGET_FILE:${name}${suffix}>)
    endif()
  endforeach()
endfunction()

file(CONFIGURE OUTPUT .clang-tidy CONTENT [[
# The listings are written to be short.
InheritParentConfig: true
Checks: >
  -google-build-using-namespace, -readability-convert-member-functions-to-static,
  -readability-named-parameter
]])

test_listing(readme README.md thunkery)
test_listing(frames docs/roots.md thunkery)
test_listing(evaluation docs/evaluation.md thunkery)
test_listing(stacks docs/stacks.md thunkery)
test_listing(polling docs/polling.md thunkery)
test_listing(threads docs/threads.md thunkery)
test_listing(weak docs/weak.md thunkery)
test_listing(c docs/c.md thunkery)
test_listing(big-integers docs/big-integers.md big-integer)

foreach(variant default compact)
  if(NOT variant IN_LIST THUNKERY_VARIANTS)
    continue()
  endif()
  thunkery_variant_suffix(${variant} suffix)
  foreach(level O0 O2)
    set(stream conservative-stream-${level}${suffix})
    add_embedding(${stream} conservative_stream.c thunkery::thunkery${suffix})
    target_compile_options(${stream} PRIVATE -${level})
    add_dependencies(library-tests ${stream})
    expect_output(${variant}.conservative-stream.${level} "^4000000 in constant space\n$" ${stream})
  endforeach()

  add_embedding(c-mistakes${suffix} mistakes.c "thunkery::thunkery${suffix};Threads::Threads")
  add_dependencies(library-tests c-mistakes${suffix})
  # The first report must be the right one, and end in a cure that C can follow.
  function(expect_named mistake invariant cure)
    expect_output(${variant}.c-mistakes.${mistake}
      "^thunkery: heap corruption: ${invariant}\n.*\n  cause  [^\n]*${cure}"
      ${CMAKE_COMMAND} -E env $<TARGET_FILE:c-mistakes${suffix}> ${mistake})
  endfunction()
  expect_named(share_a_mutator wrong-thread thk_mutator_create)
  expect_named(overfill_a_reservation reservation-overrun THK_RESERVE)
  expect_named(write_past_the_newest write-past-end thk_length)
  expect_named(write_well_past_the_newest write-past-end thk_length)
  expect_named(write_past_a_pinned write-past-end thk_length)
  expect_named(use_a_freed_stable_pointer freed-stable-pointer "one owner")
  expect_named(use_a_freed_pinned_buffer stale-pointer THK_KEEPING)
  expect_named(pop_with_anothers_size wrong-frame-size THK_POP)
  expect_named(move_sp_by_anothers_size wrong-frame-size THK_POP)
  expect_named(overflow_by_two write-past-end terminator)
  expect_named(overflow_by_three write-past-end terminator)
  # Another variant's header may have a low byte of zero already, and is then unharmed.
  if(variant STREQUAL compact)
    expect_named(overflow_by_a_terminator write-past-end terminator)
  endif()
  expect_named(skip_the_barrier missed-array-barrier thk_store)
  expect_output(${variant}.c-mistakes.an-overrun-is-named-without-debug "past the room that was reserved"
    ${CMAKE_COMMAND} -E env $<TARGET_FILE:c-mistakes${suffix}> overfill_a_reservation stress)
endforeach()

add_embedding(host host_test.cpp "workloads;thunkery::big-integer;GTest::gtest_main;${CMAKE_DL_LIBS}")
target_include_directories(host PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(host PRIVATE ${THUNKERY_OPTIONAL_DEFINITIONS})
add_dependencies(library-tests host)
gtest_discover_tests(host DISCOVERY_MODE PRE_TEST)

add_embedding(faults "faults_test.cpp;../support/lazy.cpp"
  "workloads;GTest::gmock_main;${CMAKE_DL_LIBS}")
target_include_directories(faults PRIVATE ${PROJECT_SOURCE_DIR})
target_link_options(faults PRIVATE
  LINKER:--wrap=mmap,--wrap=munmap,--wrap=mi_malloc,--wrap=mi_calloc,--wrap=sched_getaffinity
  LINKER:--wrap=_Znwm,--wrap=_Znwj)
add_dependencies(library-tests faults)
gtest_discover_tests(faults DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

add_embedding(gmp-rules gmp_rules.cpp thunkery::big-integer)
target_include_directories(gmp-rules SYSTEM PRIVATE ${THUNKERY_GMP_HEADERS})
target_link_options(gmp-rules PRIVATE
  LINKER:--wrap=__gmpn_add,--wrap=__gmpn_sub,--wrap=__gmpn_mul,--wrap=__gmpn_tdiv_qr)
add_dependencies(library-tests gmp-rules)
expect_output(big-integers.keep-the-rules-of-gmp "^checked [1-9][0-9]* divisions\n$" gmp-rules)

# These are built in other ways. This shows them to clang-tidy.
add_library(linted OBJECT EXCLUDE_FROM_ALL crowded.c ../packaging/client.c ../packaging/client.cpp)
target_link_libraries(linted PRIVATE thunkery::big-integer)

if(compact IN_LIST THUNKERY_VARIANTS)
  add_embedding(crowded crowded.c thunkery::thunkery-compact)
  # Some compilers would put the program itself among the low addresses that it must take.
  target_compile_options(crowded PRIVATE -fPIE)
  target_link_options(crowded PRIVATE -pie)
  add_dependencies(library-tests crowded)
  expect_output(compact.says-that-its-range-is-taken "below 4 GiB.*something else has mapped it"
    ${CMAKE_COMMAND} -E env $<TARGET_FILE:crowded>)
  expect_output(compact.says-that-its-range-is-full "exhausted.*below 4 GiB" crowded room)
endif()
