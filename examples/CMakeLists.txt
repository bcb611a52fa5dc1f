add_executable(thunkery-demo demo.cpp)
target_link_libraries(thunkery-demo PRIVATE workloads absl::str_format absl::strings)

add_executable(thunkery-mistakes mistakes.cpp)
target_link_libraries(thunkery-mistakes PRIVATE thunkery::thunkery)
target_compile_options(thunkery-mistakes PRIVATE -g -O0)

add_dependencies(programs thunkery-demo thunkery-mistakes)

if(odd IN_LIST THUNKERY_VARIANTS)
  add_subdirectory(ocamlrun)
endif()
if(TARGET thunkery::big-integer)
  add_subdirectory(lazy)
endif()
