cmake_minimum_required(VERSION 3.25)
project(thunkery VERSION 0.1.0 DESCRIPTION "A garbage-collected heap for functional languages"
        LANGUAGES CXX)

option(THUNKERY_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(THUNKERY_PROGRAMS "Build the benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})
option(THUNKERY_PEERS "Offer targets for the C++ benchmark peers" OFF)
set(THUNKERY_VARIANTS default separate odd compact CACHE STRING "The variants to offer and test")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_CXX_EXTENSIONS OFF)
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow)
endif()

include(cmake/variants.cmake)
foreach(variant IN LISTS THUNKERY_VARIANTS)
  thunkery_add_variant(${variant})
endforeach()

if(THUNKERY_PROGRAMS OR THUNKERY_TESTS)
  add_subdirectory(bench)
  add_subdirectory(examples)
  add_custom_target(programs
    DEPENDS thunkery-bench thunkery-empty-heap thunkery-microbench thunkery-demo thunkery-mistakes)
endif()
if(THUNKERY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
