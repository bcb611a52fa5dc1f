# Each format in its real reader. ./dev test-all installs them.
require_programs(profiling hp2ps gs node)
file(GLOB go_tools /usr/lib/go/pkg/tool/linux_*)
find_program(THUNKERY_PPROF pprof PATHS ${go_tools} NO_CACHE)
set(trace_engine ${PROJECT_SOURCE_DIR}/build/trace-engine)
if(NOT THUNKERY_PPROF)
  skip_for_lack_of(pprof profiling)
  return()
elseif(NOT EXISTS ${trace_engine}/node_modules)
  skip_for_lack_of("the trace engine that ./dev test-all installs" profiling)
  return()
endif()

add_embedding(profiled profiled.cpp workloads)
add_dependencies(tests profiled thunkery-lazy)
set(tools PROFILED=$<TARGET_FILE:profiled> THUNKERY_LAZY=$<TARGET_FILE:thunkery-lazy>
  PPROF=${THUNKERY_PPROF} TRACE_ENGINE=${trace_engine})
foreach(topic readers example)
  add_test(NAME profiling.${topic} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND Python3::Interpreter -B -m unittest tests.profiling.test_${topic})
  set_tests_properties(profiling.${topic} PROPERTIES ENVIRONMENT "${tools}")
endforeach()
