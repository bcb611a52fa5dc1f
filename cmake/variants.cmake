# The library, built once for each representation.
find_package(absl REQUIRED)
find_package(mimalloc REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(THUNKERY_UNWIND unwind REQUIRED)
find_library(THUNKERY_GMP gmp)

set(THUNKERY_SOURCES
  closures/address_space.cpp
  closures/apply.cpp
  closures/errors.cpp
  closures/registry.cpp
  closures/runtime_table.cpp
  closures/selector.cpp
  closures/static_closure.cpp
  closures/static_references.cpp
  closures/symbols.cpp
  closures/tables.cpp
  gc/collect/collector.cpp
  gc/collect/condemn.cpp
  gc/collect/ephemeron_tracing.cpp
  gc/collect/quarantine.cpp
  gc/collect/reachability.cpp
  gc/collect/sizing.cpp
  gc/collect/stack_tracing.cpp
  gc/collect/static_tracing.cpp
  gc/collect/survival_model.cpp
  gc/collect/team.cpp
  gc/heap_core.cpp
  gc/machine/asynchronous.cpp
  gc/machine/blackhole.cpp
  gc/machine/continuation.cpp
  gc/machine/exceptions.cpp
  gc/machine/frames.cpp
  gc/machine/native_stack.cpp
  gc/machine/preemption.cpp
  gc/machine/thunks.cpp
  gc/machine/trampoline.cpp
  gc/machine/unwind.cpp
  gc/memory/annotations.cpp
  gc/memory/block_pool.cpp
  gc/memory/cell_pool.cpp
  gc/memory/chunk_map.cpp
  gc/mutator/barrier.cpp
  gc/mutator/handlers.cpp
  gc/mutator/mutator.cpp
  gc/mutator/mutator_core.cpp
  gc/mutator/register_limit.cpp
  gc/mutator/roots.cpp
  gc/mutator/signals.cpp
  gc/mutator/weak.cpp
  gc/options.cpp
  gc/roots/caf_table.cpp
  gc/roots/handle_table.cpp
  gc/spaces/bump_allocator.cpp
  gc/spaces/hole_index.cpp
  gc/stacks/stack_core.cpp
  gc/stacks/stack_space.cpp
  gc/statistics.cpp
  gc/threads/cpus.cpp
  gc/threads/helpers.cpp
  gc/threads/world.cpp
  gc/weak/identity_table.cpp
  gc/weak/resource_table.cpp
  verify/accounting.cpp
  verify/allocation_sites.cpp
  verify/backtrace.cpp
  verify/catalogue.cpp
  verify/closure_index.cpp
  verify/debugger.cpp
  verify/fault_handler.cpp
  verify/fields.cpp
  verify/findings.cpp
  verify/gdb/layout.cpp
  verify/headers.cpp
  verify/hidden_pointers.cpp
  verify/looks_like.cpp
  verify/names.cpp
  verify/observers.cpp
  verify/paths.cpp
  verify/roots.cpp
  verify/show.cpp
  verify/slot_checker.cpp
  verify/special_kinds.cpp
  verify/stacks.cpp
  verify/statics.cpp
  verify/verify.cpp
  verify/violation.cpp)

# The tracing loop is compiled alone, so that what else there is cannot change how it is inlined.
set_source_files_properties(gc/collect/reachability.cpp gc/collect/team.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# What a variant's targets and programs add to their names: nothing, or "-odd" and so on.
function(thunkery_variant_suffix variant result)
  if(variant STREQUAL "default")
    set(${result} "" PARENT_SCOPE)
  else()
    set(${result} -${variant} PARENT_SCOPE)
  endif()
endfunction()

# Defines thunkery::thunkery and, if GMP is installed, thunkery::big-integer; or
# thunkery::thunkery-odd and so on.
function(thunkery_add_variant variant)
  thunkery_variant_suffix(${variant} suffix)
  set(target thunkery${suffix})
  add_library(${target} ${THUNKERY_SOURCES})
  add_library(thunkery::${target} ALIAS ${target})
  # Most of a file's time goes on its headers, so this builds four times as fast.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 22)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target}
    PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR})
  if(suffix)
    string(TOUPPER ${variant} macro)
    target_compile_definitions(${target} PUBLIC THUNKERY_${macro})
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  # mimalloc exports malloc and operator new, and libunwind the functions that throw exceptions.
  # The toolchain's libraries are named ahead of them so that the host keeps its own.
  target_link_libraries(${target} PRIVATE
    absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::function_ref absl::node_hash_set
    absl::str_format absl::strings absl::symbolize nlohmann_json::nlohmann_json Threads::Threads
    ${CMAKE_DL_LIBS} -Wl,-lstdc++,-lgcc_s,-lc mimalloc ${THUNKERY_UNWIND})

  if(NOT THUNKERY_GMP)
    return()
  endif()
  add_library(thunkery-big-integer${suffix} EXCLUDE_FROM_ALL
    closures/big_integer/arithmetic.cpp
    closures/big_integer/conversion.cpp
    closures/big_integer/limbs.cpp)
  add_library(thunkery::big-integer${suffix} ALIAS thunkery-big-integer${suffix})
  target_include_directories(thunkery-big-integer${suffix} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(thunkery-big-integer${suffix}
    PUBLIC ${target} PRIVATE absl::fixed_array absl::str_format absl::strings ${THUNKERY_GMP})
endfunction()
