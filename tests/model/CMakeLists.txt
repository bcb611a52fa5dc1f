# The suite, the fuzzer and the soak all link the model, so that it is compiled once.
foreach(variant IN LISTS THUNKERY_VARIANTS)
  thunkery_variant_suffix(${variant} suffix)
  add_library(model${suffix} STATIC EXCLUDE_FROM_ALL
    access.cpp allocation.cpp ambiguity.cpp application.cpp arithmetic.cpp ballast.cpp c_code.c
    cafs.cpp checks.cpp choosing.cpp collecting.cpp evaluation.cpp frames.cpp graph.cpp
    inspection.cpp neighbour.cpp permanent.cpp polling.cpp random_mutator.cpp random_options.cpp
    refusals.cpp reshaping.cpp rooting.cpp scripted.cpp sharing.cpp signals.cpp stacks.cpp
    weakness.cpp)
  set_target_properties(model${suffix} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(model${suffix} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/bench)
  target_include_directories(model${suffix} SYSTEM PRIVATE ${THUNKERY_GMP_HEADERS})
  if(suffix)
    target_compile_options(model${suffix} PRIVATE -O1)
  endif()
  target_link_libraries(model${suffix} PUBLIC thunkery::big-integer${suffix} absl::cleanup
    PRIVATE ${THUNKERY_GMP} absl::flat_hash_map absl::flat_hash_set absl::str_format absl::strings)
endforeach()

if(NOT sanitized AND NOT THUNKERY_QEMU)
  add_test(NAME Model.NamesAllOfTheCApi
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/coverage_test.py)
endif()
