find_library(THUNKERY_MD md REQUIRED)

add_executable(thunkery-ocamlrun
  errors.cpp
  executable.cpp
  machine/assembler.cpp
  machine/control_operations.cpp
  machine/handlers.cpp
  machine/interpreter.cpp
  machine/pages.cpp
  machine/translate.cpp
  machine/value_stack.cpp
  main.cpp
  marshal/reader.cpp
  marshal/writer.cpp
  primitives/arrays.cpp
  primitives/channel.cpp
  primitives/compare.cpp
  primitives/digests.cpp
  primitives/finalisers.cpp
  primitives/floats.cpp
  primitives/gc.cpp
  primitives/hash.cpp
  primitives/input_output.cpp
  primitives/integers.cpp
  primitives/lexer.cpp
  primitives/marshalling.cpp
  primitives/numerals.cpp
  primitives/objects.cpp
  primitives/parser.cpp
  primitives/primitives.cpp
  primitives/settings.cpp
  primitives/signals.cpp
  primitives/strings.cpp
  primitives/system.cpp
  primitives/weak.cpp
  runtime.cpp
  uncaught.cpp
  values/blocks.cpp
  values/raw.cpp)
set_target_properties(thunkery-ocamlrun PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(thunkery-ocamlrun PRIVATE .)
# Each handler ends in a tail call, which is a jump only with optimisation. Pairing its
# stores in vector registers would only delay the loads that follow.
target_compile_options(thunkery-ocamlrun PRIVATE -O2 -fno-tree-slp-vectorize)
target_link_libraries(thunkery-ocamlrun PRIVATE
  thunkery::thunkery-odd absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::inlined_vector
  absl::str_format absl::strings ${THUNKERY_MD})
add_dependencies(programs thunkery-ocamlrun)
