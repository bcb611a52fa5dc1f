// The process's resident memory now.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <fstream>

inline std::size_t resident_bytes() {
  std::size_t size = 0;
  std::size_t pages = 0;
  std::ifstream{"/proc/self/statm"} >> size >> pages;
  return pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}
