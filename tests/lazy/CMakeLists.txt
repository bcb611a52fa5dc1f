add_dependencies(tests thunkery-lazy)
foreach(topic command errors language programs)
  add_test(NAME lazy.${topic} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND Python3::Interpreter -B -m unittest tests.lazy.test_${topic})
  set_tests_properties(lazy.${topic} PROPERTIES
    ENVIRONMENT THUNKERY_LAZY=$<TARGET_FILE:thunkery-lazy>)
endforeach()
