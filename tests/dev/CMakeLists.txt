# ./dev and the CMake files, on machines that the tests make up.
add_test(NAME dev.commands COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/commands_test.py)
add_test(NAME dev.libunwind COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/libunwind_test.py)
# That test configures a tree of its own, with the tools and the dependencies of this one.
set_property(TEST dev.libunwind PROPERTY ENVIRONMENT
  CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR}
  CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} AR=${CMAKE_AR}
  absl_DIR=${absl_DIR} mimalloc_DIR=${mimalloc_DIR} nlohmann_json_DIR=${nlohmann_json_DIR}
  CMAKE_INCLUDE_PATH=${THUNKERY_PROTOZERO})
