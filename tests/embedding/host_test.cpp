// What linking Thunkery, and making a heap, does to the process around it.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstddef>
#include <fstream>
#include <string>

#include "thunkery/thunkery.hpp"

namespace {

std::string library_of(const char* symbol) {
  Dl_info found{};
  dladdr(dlsym(RTLD_DEFAULT, symbol), &found);
  return found.dli_fname;
}

std::size_t resident_bytes() {
  std::size_t size = 0;
  std::size_t pages = 0;
  std::ifstream{"/proc/self/statm"} >> size >> pages;
  return pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

TEST(Host, ATinyHeapIsTiny) {
  const std::size_t before = resident_bytes();
  ASSERT_GT(before, 0U);
  thunkery::Heap heap{{.use_environment = false}};
  thunkery::Mutator mutator{heap};
  const thunkery::Root text{mutator, make_bytes(mutator, "hello")};
  collect(mutator);
  EXPECT_LT(resident_bytes() - before, 1U << 20U);
}

TEST(Host, KeepsItsOwnAllocator) {
  ASSERT_NE(library_of("mi_malloc").find("mimalloc"), std::string::npos);
  for (const char* symbol : {"malloc", "free", "posix_memalign", "_ZdlPv"}) {
    EXPECT_EQ(library_of(symbol).find("mimalloc"), std::string::npos) << symbol;
  }
}

}  // namespace
