# The workloads are a library of each variant, so that the tests run them too.
foreach(variant IN LISTS THUNKERY_VARIANTS)
  thunkery_variant_suffix(${variant} suffix)
  add_library(workloads${suffix} STATIC EXCLUDE_FROM_ALL
    deep.cpp lists.cpp map.cpp queue.cpp sieve.cpp table.cpp trees.cpp c/precise.c c/conservative.c
    held_out/align.cpp held_out/derive.cpp held_out/graph.cpp held_out/series.cpp
    latency/cache.cpp latency/idle.cpp latency/window.cpp gcbench.cpp synthetic.cpp)
  target_include_directories(workloads${suffix} PUBLIC ..)
  target_link_libraries(workloads${suffix} PUBLIC thunkery::thunkery${suffix})
  # As for the C++ peers: the workloads' recursion stays recursion.
  target_compile_options(workloads${suffix} PRIVATE -fno-optimize-sibling-calls)
endforeach()
