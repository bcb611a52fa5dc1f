add_executable(thunkery-demo demo.cpp)
target_link_libraries(thunkery-demo PRIVATE workloads absl::str_format absl::strings)
