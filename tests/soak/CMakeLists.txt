add_library(alarms STATIC EXCLUDE_FROM_ALL growth.cpp watchdog.cpp)
target_include_directories(alarms PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/bench)
# The library links mimalloc, in an order that keeps it from replacing malloc.
target_link_libraries(alarms PUBLIC thunkery::thunkery)
target_include_directories(alarms SYSTEM PRIVATE
  $<TARGET_PROPERTY:mimalloc,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_options(alarms INTERFACE LINKER:--wrap=pthread_sigmask)

add_executable(thunkery-soak main.cpp round.cpp)
target_link_libraries(thunkery-soak PRIVATE model alarms absl::str_format absl::strings absl::time)
target_compile_definitions(thunkery-soak PRIVATE $<$<BOOL:${sanitized}>:THUNKERY_TESTS_SANITIZED>)
set_target_properties(alarms thunkery-soak PROPERTIES UNITY_BUILD ON)

# Under qemu, the threads and the mappings would be the emulator's.
if(THUNKERY_QEMU)
  return()
endif()
add_dependencies(library-tests thunkery-soak)
if(sanitized)
  add_test(NAME Soak.AFewRounds COMMAND thunkery-soak 2)
else()
  add_test(NAME Soak.AFewRounds COMMAND thunkery-soak 16)
endif()
set_tests_properties(Soak.AFewRounds PROPERTIES ENVIRONMENT THUNKERY_SEED=1 TIMEOUT 600)

if(NOT sanitized AND NOT CMAKE_CROSSCOMPILING)
  add_executable(soak-alarms alarms_test.cpp)
  target_link_libraries(soak-alarms PRIVATE alarms GTest::gtest_main)
  set_target_properties(soak-alarms PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(library-tests soak-alarms)
  gtest_discover_tests(soak-alarms DISCOVERY_MODE PRE_TEST)
endif()
