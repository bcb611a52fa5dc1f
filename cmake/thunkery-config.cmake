# What find_package(thunkery) reads. The static libraries need these.
include(CMakeFindDependencyMacro)
find_dependency(absl)
find_dependency(mimalloc)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/thunkery-targets.cmake)
