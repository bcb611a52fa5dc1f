// What linking Thunkery, and making a heap, does to the process around it.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <string>

#include "resident.hpp"
#include "thunkery/thunkery.hpp"

namespace {

std::string library_of(const char* symbol) {
  Dl_info found{};
  dladdr(dlsym(RTLD_DEFAULT, symbol), &found);
  return found.dli_fname;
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

TEST(Host, GetsMemoryBackEvenWhenEveryChunkHasASurvivor) {
  const std::size_t before = resident_bytes();
  thunkery::Heap heap{{.use_environment = false}};
  thunkery::Mutator mutator{heap};
  const thunkery::Root buffers{mutator, make_array(mutator, 2000)};
  for (std::size_t i = 0; i < buffers->size(); ++i) {
    const thunkery::Value buffer = thunkery::make_raw_array<char>(mutator, 130'000);
    store(mutator, buffers, i, buffer);
  }
  ASSERT_GT(resident_bytes() - before, 240U << 20U);
  for (std::size_t i = 0; i < buffers->size(); i += 16) fill(mutator, buffers, i, 15, {});
  collect(mutator);
  EXPECT_LT(resident_bytes() - before, 3 * heap.statistics().live_bytes + (32U << 20U));
}

TEST(Host, KeepsItsOwnAllocator) {
  ASSERT_NE(library_of("mi_malloc").find("mimalloc"), std::string::npos);
  for (const char* symbol : {"malloc", "free", "posix_memalign", "_ZdlPv"}) {
    EXPECT_EQ(library_of(symbol).find("mimalloc"), std::string::npos) << symbol;
  }
}

TEST(Host, KeepsItsOwnExceptionHandling) {
  ASSERT_NE(library_of("unw_backtrace").find("libunwind"), std::string::npos);
  for (const char* symbol : {"_Unwind_RaiseException", "_Unwind_Resume"}) {
    EXPECT_NE(library_of(symbol).find("libgcc_s"), std::string::npos) << symbol;
  }
}

}  // namespace
