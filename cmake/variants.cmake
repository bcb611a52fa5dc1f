# The library, built once for each representation.
find_package(absl REQUIRED)
find_package(mimalloc REQUIRED)
find_package(Threads REQUIRED)

set(THUNKERY_SOURCES
  closures/address_space.cpp
  closures/errors.cpp
  closures/registry.cpp
  closures/runtime_table.cpp
  closures/static_closure.cpp
  closures/tables.cpp
  gc/collect/collector.cpp
  gc/collect/condemn.cpp
  gc/collect/sizing.cpp
  gc/collect/survival_model.cpp
  gc/heap_core.cpp
  gc/memory/block_pool.cpp
  gc/memory/chunk_map.cpp
  gc/mutator/barrier.cpp
  gc/mutator/mutator.cpp
  gc/mutator/mutator_core.cpp
  gc/mutator/roots.cpp
  gc/mutator/stack.cpp
  gc/options.cpp
  gc/roots/handle_table.cpp
  gc/roots/stack.cpp
  gc/spaces/bump_allocator.cpp
  gc/spaces/hole_index.cpp
  gc/statistics.cpp
  verify/accounting.cpp
  verify/closure_index.cpp
  verify/findings.cpp
  verify/looks_like.cpp
  verify/observers.cpp
  verify/verify.cpp
  verify/violation.cpp)

# What a variant's targets and programs add to their names: nothing, or "-odd" and so on.
function(thunkery_variant_suffix variant result)
  if(variant STREQUAL "default")
    set(${result} "" PARENT_SCOPE)
  else()
    set(${result} -${variant} PARENT_SCOPE)
  endif()
endfunction()

# Defines thunkery::thunkery, or thunkery::thunkery-odd and so on.
function(thunkery_add_variant variant)
  thunkery_variant_suffix(${variant} suffix)
  set(target thunkery${suffix})
  add_library(${target} ${THUNKERY_SOURCES})
  add_library(thunkery::${target} ALIAS ${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target}
    PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR})
  if(suffix)
    string(TOUPPER ${variant} macro)
    target_compile_definitions(${target} PUBLIC THUNKERY_${macro})
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  # mimalloc exports malloc and operator new. The C and C++ libraries are named ahead of it so
  # that the host keeps its own.
  target_link_libraries(${target} PRIVATE
    absl::cleanup absl::flat_hash_set absl::function_ref absl::str_format absl::strings Threads::Threads
    -Wl,-lstdc++,-lc mimalloc)
endfunction()
