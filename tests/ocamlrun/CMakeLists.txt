# thunkery-ocamlrun beside Debian's ocamlrun, on programs that Debian's ocamlc compiles.

require_programs(ocamlrun ocamlrun ocamlc ocamlc.byte ocamllex ocamlyacc prlimit)
execute_process(COMMAND ocamlc -version OUTPUT_VARIABLE version OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT version MATCHES "^4\\.13\\.")
  skip_for_lack_of("OCaml 4.13, not ${version}" ocamlrun)
  return()
endif()

add_dependencies(tests thunkery-ocamlrun)
foreach(suite programs errors compiler)
  add_test(NAME ocamlrun.${suite} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND Python3::Interpreter -B -m unittest tests.ocamlrun.test_${suite})
  set_tests_properties(ocamlrun.${suite} PROPERTIES
    TIMEOUT 120 ENVIRONMENT THUNKERY_OCAMLRUN=$<TARGET_FILE:thunkery-ocamlrun>)
endforeach()
