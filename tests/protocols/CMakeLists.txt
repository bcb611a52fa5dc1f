# Each model must hold, and must fail with each of its BREAK_ macros.
require_programs(protocol spin cc)
foreach(model favour limit stop)
  set(file ${CMAKE_CURRENT_SOURCE_DIR}/${model}.pml)
  add_test(NAME protocol.${model} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${file})
  set_tests_properties(protocol.${model} PROPERTIES
    PASS_REGULAR_EXPRESSION "errors: 0"
    FAIL_REGULAR_EXPRESSION "max search depth too small|Search not completed")

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(REGEX MATCHALL "BREAK_[A-Z_]+" breakages "${text}")
  list(REMOVE_DUPLICATES breakages)
  foreach(breakage IN LISTS breakages)
    add_test(NAME protocol.${model}.${breakage}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${file} ${breakage})
    set_tests_properties(protocol.${model}.${breakage} PROPERTIES
      PASS_REGULAR_EXPRESSION "pan:1: assertion violated")
  endforeach()
endforeach()
