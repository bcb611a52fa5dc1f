foreach(variant default compact)
  thunkery_variant_suffix(${variant} suffix)
  if(variant IN_LIST THUNKERY_VARIANTS)
    add_executable(thunkery-bench${suffix}
      tool/child.cpp tool/main.cpp tool/mutators.cpp tool/request.cpp tool/sweep.cpp tool/table.cpp)
    set_target_properties(thunkery-bench${suffix} PROPERTIES UNITY_BUILD ON)
    # The workloads are what is timed, and optimising the JSON library only slows the build.
    target_compile_options(thunkery-bench${suffix} PRIVATE -O1)
    target_link_libraries(thunkery-bench${suffix} PRIVATE
      workloads${suffix} absl::flags absl::flags_reflection absl::function_ref absl::str_format
      absl::strings nlohmann_json::nlohmann_json Threads::Threads)
    add_dependencies(programs thunkery-bench${suffix})
  endif()
endforeach()

add_executable(thunkery-empty-heap empty_heap.cpp)
target_link_libraries(thunkery-empty-heap PRIVATE thunkery::thunkery absl::str_format)

find_package(benchmark REQUIRED)
add_executable(thunkery-microbench
  micro/big_integer.cpp micro/evaluation.cpp micro/heap.cpp micro/main.cpp micro/threads.cpp
  micro/features/in_c.c micro/features/in_cpp.cpp micro/features/table.cpp)
target_link_libraries(thunkery-microbench PRIVATE
  workloads thunkery::big-integer ${THUNKERY_GMP} absl::str_format benchmark::benchmark)

add_dependencies(programs thunkery-empty-heap thunkery-microbench)

if(THUNKERY_PEERS)
  add_subdirectory(peers)
endif()
