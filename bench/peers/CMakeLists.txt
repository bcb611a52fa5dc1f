# The C++ peers. bench/compare builds the OCaml, Haskell, Java and Go ones.
find_package(Threads REQUIRED)

add_library(peer-huge-pages MODULE EXCLUDE_FROM_ALL huge_pages.cpp)
target_compile_features(peer-huge-pages PRIVATE cxx_std_20)
set_target_properties(peer-huge-pages PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# The C++ library would add to every peer's resident memory and start-up time.
target_link_options(peer-huge-pages PRIVATE LINKER:--as-needed)

function(add_peer name library)
  find_library(PEER_${name}_LIBRARY ${library} REQUIRED)
  add_executable(peer-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_compile_features(peer-${name} PRIVATE cxx_std_20)
  target_include_directories(peer-${name} PRIVATE . ..)
  add_dependencies(peer-${name} peer-huge-pages)
  # Sibling-call optimisation would turn the workloads' recursion into iteration.
  target_compile_options(peer-${name} PRIVATE
    -O3 -fno-plt -fno-optimize-sibling-calls -Wall -Wextra -Wconversion -Wshadow)
  target_link_libraries(peer-${name} PRIVATE ${PEER_${name}_LIBRARY} Threads::Threads)
endfunction()

add_peer(boehm gc)
add_peer(mimalloc mimalloc)
