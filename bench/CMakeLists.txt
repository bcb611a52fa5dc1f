foreach(variant default compact)
  thunkery_variant_suffix(${variant} suffix)
  if(variant IN_LIST THUNKERY_VARIANTS)
    add_executable(thunkery-bench${suffix} main.cpp)
    target_link_libraries(thunkery-bench${suffix} PRIVATE
      workloads${suffix} absl::str_format absl::strings)
    add_dependencies(programs thunkery-bench${suffix})
  endif()
endforeach()

add_executable(thunkery-empty-heap empty_heap.cpp)
target_link_libraries(thunkery-empty-heap PRIVATE thunkery::thunkery absl::str_format)

find_package(benchmark REQUIRED)
add_executable(thunkery-microbench
  micro/big_integer.cpp micro/evaluation.cpp micro/heap.cpp micro/threads.cpp micro/weak.cpp)
target_link_libraries(thunkery-microbench PRIVATE
  workloads thunkery::big-integer ${THUNKERY_GMP} benchmark::benchmark_main)

add_dependencies(programs thunkery-empty-heap thunkery-microbench)

if(THUNKERY_PEERS)
  add_subdirectory(peers)
endif()
