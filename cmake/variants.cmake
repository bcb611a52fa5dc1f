# The library, built once for each representation.
find_package(absl REQUIRED)
find_package(mimalloc REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(THUNKERY_PROTOZERO protozero/pbf_writer.hpp REQUIRED)
find_library(THUNKERY_GMP gmp)
find_path(THUNKERY_GMP_HEADERS gmp.h)
include(${CMAKE_CURRENT_LIST_DIR}/optional.cmake)

include(${CMAKE_CURRENT_LIST_DIR}/sources.cmake)
# The tracing loop is compiled alone, so that what else there is cannot change how it is inlined.
set_source_files_properties(gc/collect/reachability.cpp gc/collect/team.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set(THUNKERY_ABSEIL cleanup function_ref hash str_format strings symbolize)
list(TRANSFORM THUNKERY_ABSEIL PREPEND absl:: OUTPUT_VARIABLE THUNKERY_DEPENDENCIES)
# mimalloc exports malloc and operator new, and libunwind the functions that throw exceptions.
# The toolchain's libraries are named ahead of them so that the host keeps its own.
set(THUNKERY_HOST_FIRST -Wl,-lstdc++,-lm,-lgcc_s,-lc)
list(APPEND THUNKERY_DEPENDENCIES Threads::Threads ${THUNKERY_HOST_FIRST} mimalloc)
if(THUNKERY_USES_LIBUNWIND)
  list(APPEND THUNKERY_DEPENDENCIES unwind)
endif()

# What a variant's targets and programs add to their names: nothing, or "-odd" and so on.
function(thunkery_variant_suffix variant result)
  if(variant STREQUAL "default")
    set(${result} "" PARENT_SCOPE)
  else()
    set(${result} -${variant} PARENT_SCOPE)
  endif()
endfunction()

# Compiles sources once, for a static library NAME and a shared one NAME-shared. Clients know them
# as thunkery::ALIAS and thunkery::ALIAS-shared.
function(thunkery_add_libraries name alias variant)
  cmake_parse_arguments(PARSE_ARGV 3 given "" "" "SOURCES;LIBRARIES")
  add_library(${name}-objects OBJECT EXCLUDE_FROM_ALL ${given_SOURCES})
  # Most of a file's time goes on its headers, so unity builds are three times as fast.
  set_target_properties(${name}-objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 29
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # On 32-bit ARM, a backtrace would otherwise end at the first function that cannot throw.
  target_compile_options(${name}-objects PRIVATE -fno-semantic-interposition -funwind-tables)
  target_include_directories(${name}-objects PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name}-objects PRIVATE thunkery-headers-${variant} ${given_LIBRARIES})

  add_library(${name} STATIC $<TARGET_OBJECTS:${name}-objects>)
  add_library(${name}-shared SHARED $<TARGET_OBJECTS:${name}-objects>)
  set(exports ${PROJECT_BINARY_DIR}/exports-${variant}.map)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/exports.map.in ${exports})
  target_link_options(${name}-shared PRIVATE LINKER:--version-script=${exports})
  set_target_properties(${name}-shared PROPERTIES OUTPUT_NAME ${name} LINK_DEPENDS ${exports}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  foreach(kind "" -shared)
    add_library(thunkery::${alias}${kind} ALIAS ${name}${kind})
    target_link_libraries(${name}${kind} PUBLIC thunkery-headers-${variant} PRIVATE ${given_LIBRARIES})
    set_target_properties(${name}${kind} PROPERTIES EXPORT_NAME ${alias}${kind})
    if(NOT THUNKERY_INSTALL)
      set_target_properties(${name}${kind} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
  endforeach()
endfunction()

# Generates thunkery/abi/VARIANT.h and abi-VARIANT.json, and runs no code of the target.
function(thunkery_generate_abi variant)
  set(probe thunkery-abi-probe-${variant})
  add_library(${probe} OBJECT EXCLUDE_FROM_ALL closures/abi_probe.cpp)
  target_include_directories(${probe} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${probe} PRIVATE thunkery-headers-${variant})
  target_compile_options(${probe} PRIVATE -fno-lto)
  set(header ${PROJECT_BINARY_DIR}/include/thunkery/abi/${variant}.h)
  set(json ${PROJECT_BINARY_DIR}/abi-${variant}.json)
  add_custom_command(OUTPUT ${header} ${json}
    COMMAND ${CMAKE_COMMAND} -DOBJECT=$<TARGET_OBJECTS:${probe}> -DVARIANT=${variant}
      -DHEADER=${header} -DJSON=${json} -P ${PROJECT_SOURCE_DIR}/cmake/abi.cmake
    DEPENDS ${probe} $<TARGET_OBJECTS:${probe}> ${PROJECT_SOURCE_DIR}/cmake/abi.cmake)
  add_custom_target(thunkery-abi-${variant} DEPENDS ${header} ${json})
endfunction()

# Defines thunkery::thunkery and, if GMP is installed, thunkery::big-integer; or
# thunkery::thunkery-odd and so on. Each has a twin that ends in -shared.
function(thunkery_add_variant variant)
  thunkery_variant_suffix(${variant} suffix)
  set(headers thunkery-headers-${variant})
  add_library(${headers} INTERFACE)
  target_compile_features(${headers} INTERFACE cxx_std_20)
  target_include_directories(${headers} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${PROJECT_BINARY_DIR}/include>")
  if(suffix)
    string(TOUPPER ${variant} macro)
    target_compile_definitions(${headers} INTERFACE THUNKERY_${macro})
  endif()

  set(library thunkery${suffix})
  thunkery_add_libraries(${library} ${library} ${variant}
    SOURCES ${THUNKERY_SOURCES} LIBRARIES ${THUNKERY_DEPENDENCIES})
  target_link_libraries(${library}-objects PRIVATE nlohmann_json::nlohmann_json)
  target_include_directories(${library}-objects SYSTEM PRIVATE ${THUNKERY_PROTOZERO})
  target_compile_definitions(${library}-objects PRIVATE ${THUNKERY_OPTIONAL_DEFINITIONS})
  thunkery_generate_abi(${variant})
  add_dependencies(${library} thunkery-abi-${variant})
  add_dependencies(${library}-shared thunkery-abi-${variant})

  if(NOT THUNKERY_GMP)
    return()
  endif()
  set(big thunkery-big-integer${suffix})
  thunkery_add_libraries(${big} big-integer${suffix} ${variant}
    SOURCES ${THUNKERY_BIG_INTEGER_SOURCES}
    LIBRARIES absl::fixed_array absl::str_format absl::strings ${THUNKERY_GMP})
  target_include_directories(${big}-objects SYSTEM PRIVATE ${THUNKERY_GMP_HEADERS})
  target_link_libraries(${big} PUBLIC ${library})
  target_link_libraries(${big}-shared PUBLIC ${library}-shared)
endfunction()
