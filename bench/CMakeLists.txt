# The workloads are a library of each variant, so that the tests run them too.
foreach(variant IN LISTS THUNKERY_VARIANTS)
  thunkery_variant_suffix(${variant} suffix)
  add_library(workloads${suffix} STATIC EXCLUDE_FROM_ALL
    workloads/deep.cpp workloads/lists.cpp workloads/map.cpp workloads/queue.cpp
    workloads/sieve.cpp workloads/table.cpp workloads/trees.cpp)
  target_include_directories(workloads${suffix} PUBLIC .)
  target_link_libraries(workloads${suffix} PUBLIC thunkery::thunkery${suffix})
  # As for the C++ peers: the workloads' recursion stays recursion.
  target_compile_options(workloads${suffix} PRIVATE -fno-optimize-sibling-calls)
endforeach()

add_executable(thunkery-bench main.cpp)
target_link_libraries(thunkery-bench PRIVATE workloads absl::str_format absl::strings)

add_executable(thunkery-empty-heap empty_heap.cpp)
target_link_libraries(thunkery-empty-heap PRIVATE thunkery::thunkery absl::str_format)

find_package(benchmark REQUIRED)
add_executable(thunkery-microbench
  micro/big_integer.cpp micro/evaluation.cpp micro/heap.cpp micro/threads.cpp micro/weak.cpp)
target_link_libraries(thunkery-microbench PRIVATE
  workloads thunkery::big-integer ${THUNKERY_GMP} benchmark::benchmark_main)

if(THUNKERY_PEERS)
  add_subdirectory(peers)
endif()
