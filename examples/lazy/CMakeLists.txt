add_library(thunkery-lazy-runtime STATIC
  runtime/calls.c runtime/data.c runtime/errors.c runtime/integers.c runtime/main.c
  runtime/threads.c)
# The shared libraries spare each program the time and the flags of linking their dependencies.
target_link_libraries(thunkery-lazy-runtime PUBLIC thunkery::big-integer-shared)
add_dependencies(thunkery-lazy-runtime thunkery-abi-default)

set(c_command ${CMAKE_C_COMPILER} -std=c11 -O2 -I${CMAKE_CURRENT_SOURCE_DIR}/runtime
  -I${PROJECT_SOURCE_DIR}/include -x c - -x none $<TARGET_FILE:thunkery-lazy-runtime>
  $<TARGET_FILE:thunkery::big-integer-shared> $<TARGET_FILE:thunkery::thunkery-shared>
  -Xlinker -rpath -Xlinker $<TARGET_FILE_DIR:thunkery::thunkery-shared>)
list(TRANSFORM c_command REPLACE ".+" "R\"(\\0)\"")
list(JOIN c_command ", " c_command)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prelude.lazy)
file(READ prelude.lazy prelude)
configure_file(compiler/configuration.hpp.in configuration.hpp.in @ONLY)
file(GENERATE OUTPUT configuration.hpp INPUT ${CMAKE_CURRENT_BINARY_DIR}/configuration.hpp.in)

add_executable(thunkery-lazy
  compiler/blocks.cpp
  compiler/builtins.cpp
  compiler/c_file.cpp
  compiler/dependencies.cpp
  compiler/emit.cpp
  compiler/lexer.cpp
  compiler/liveness.cpp
  compiler/lower.cpp
  compiler/lower_expressions.cpp
  compiler/lower_patterns.cpp
  compiler/main.cpp
  compiler/names.cpp
  compiler/parser.cpp
  compiler/sugar.cpp
  compiler/toolchain.cpp)
set_target_properties(thunkery-lazy PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# Nearly all of a compilation's time is the C compiler's, so optimising this gains nothing.
target_compile_options(thunkery-lazy PRIVATE -O0)
target_include_directories(thunkery-lazy PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(thunkery-lazy PRIVATE
  thunkery-headers-default absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::strings)
add_dependencies(thunkery-lazy thunkery-lazy-runtime)
add_dependencies(programs thunkery-lazy)
