# The C++ peers. bench/compare builds the OCaml, Haskell and Java ones.
find_package(Threads REQUIRED)

function(add_peer name library)
  find_library(PEER_${name}_LIBRARY ${library} REQUIRED)
  add_executable(peer-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_compile_features(peer-${name} PRIVATE cxx_std_20)
  # Sibling-call optimisation would turn the workloads' recursion into iteration.
  target_compile_options(peer-${name} PRIVATE
    -O3 -fno-plt -fno-optimize-sibling-calls -Wall -Wextra -Wconversion -Wshadow)
  target_link_libraries(peer-${name} PRIVATE ${PEER_${name}_LIBRARY} Threads::Threads)
endfunction()

add_peer(boehm gc)
add_peer(mimalloc mimalloc)
