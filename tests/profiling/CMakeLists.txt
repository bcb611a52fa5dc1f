# Each format in its real reader. ./dev test installs them.
find_program(THUNKERY_PPROF pprof PATHS /usr/lib/go/pkg/tool/linux_amd64 /usr/lib/go/pkg/tool/linux_arm64)
add_embedding(profiled profiled.cpp workloads)
add_dependencies(tests profiled thunkery-lazy)
set(tools PROFILED=$<TARGET_FILE:profiled> THUNKERY_LAZY=$<TARGET_FILE:thunkery-lazy>
  PPROF=${THUNKERY_PPROF} TRACE_ENGINE=${PROJECT_SOURCE_DIR}/build/trace-engine)
foreach(topic readers example)
  add_test(NAME profiling.${topic} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND Python3::Interpreter -B -m unittest tests.profiling.test_${topic})
  set_tests_properties(profiling.${topic} PROPERTIES ENVIRONMENT "${tools}")
endforeach()
