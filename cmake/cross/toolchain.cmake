# Debian's cross compilers, and a way to run what they build. `./dev cross` sets the two variables.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES THUNKERY_TRIPLE THUNKERY_QEMU)
set(CMAKE_SYSTEM_NAME Linux)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${THUNKERY_TRIPLE})
set(CMAKE_C_COMPILER ${THUNKERY_TRIPLE}-gcc)
set(CMAKE_CXX_COMPILER ${THUNKERY_TRIPLE}-g++)
# GCC notes each use of a type whose ABI changed many releases ago.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)

set(root /usr/${THUNKERY_TRIPLE})
set(CMAKE_FIND_ROOT_PATH ${root} ${CMAKE_BINARY_DIR}/gmp)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL sparc64)
  # Binding at once also keeps one thread from rewriting the PLT while another runs it.
  add_link_options(LINKER:-z,now,-T,${CMAKE_CURRENT_LIST_DIR}/sparc64.ld)
endif()

if(THUNKERY_QEMU)
  set(CMAKE_CROSSCOMPILING_EMULATOR ${THUNKERY_QEMU} -L ${root})
else()
  # An x86-64 kernel runs i686 code itself, given its loader.
  set(CMAKE_CROSSCOMPILING_EMULATOR env)
  set(CMAKE_EXE_LINKER_FLAGS_INIT
    "-Wl,--dynamic-linker=${root}/lib/ld-linux.so.2,--disable-new-dtags,-rpath,${root}/lib")
endif()
