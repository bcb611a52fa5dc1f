# The dependencies that the library can do without. Neither answer is cached, so a build tree
# follows the packages that are installed and removed after it was first configured.

# Sets THUNKERY_USES_LIBUNWIND. LLVM has a library and a header of the same names, which lack
# unw_backtrace, so only linking a call tells the two apart.
set(THUNKERY_USES_LIBUNWIND OFF)
if(THUNKERY_LIBUNWIND)
  try_compile(THUNKERY_USES_LIBUNWIND SOURCE_FROM_CONTENT libunwind.cpp [[
    #define UNW_LOCAL_ONLY
    #include <libunwind.h>
    int main() {
      void* frame = nullptr;
      return unw_backtrace(&frame, 1);
    }
    ]] LINK_LIBRARIES unwind NO_CACHE)
endif()
if(THUNKERY_USES_LIBUNWIND)
  message(STATUS "Thunkery takes backtraces with libunwind")
else()
  message(STATUS "Thunkery takes backtraces with the C library")
endif()

# The library looks for this header with __has_include, and no build tool tracks a file that was
# missing. A definition that changes when the header appears makes it compile the library again.
find_file(THUNKERY_VALGRIND_HEADER valgrind/memcheck.h NO_CACHE)

set(THUNKERY_OPTIONAL_DEFINITIONS
  $<$<BOOL:${THUNKERY_USES_LIBUNWIND}>:THUNKERY_LIBUNWIND>
  $<$<BOOL:${THUNKERY_VALGRIND_HEADER}>:THUNKERY_VALGRIND_IS_INSTALLED>)
