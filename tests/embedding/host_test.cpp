// What linking Thunkery, and making a heap, does to the process around it.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <string>
#include <thread>
#include <vector>

#include "resident.hpp"
#include "tests/support/process.hpp"
#include "thunkery/big_integer.hpp"
#include "workloads/common.hpp"

namespace {

using thunkery::test::mapping_count;
using thunkery::test::thread_count;

std::string library_of(const char* symbol) {
  Dl_info found{};
  return dladdr(dlsym(RTLD_DEFAULT, symbol), &found) != 0 ? found.dli_fname : "";
}

/// Where transparent huge pages are `always` on, touching one byte of any allocator's memory can
/// make 2 MiB resident. This turns them off there. Elsewhere it leaves them on, so that a test
/// still notices if a heap asks for them too early.
void refuse_huge_pages_that_nobody_asked_for() {
  constexpr std::size_t bytes = 8U << 20U;
  void* probe = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(probe, MAP_FAILED);
  static_cast<volatile char*>(probe)[bytes / 2] = 1;
  std::vector<unsigned char> pages(bytes / static_cast<std::size_t>(getpagesize()));
  ASSERT_EQ(mincore(probe, bytes, pages.data()), 0);
  munmap(probe, bytes);
  if (std::ranges::count_if(pages, [](unsigned char page) { return page % 2 == 1; }) == 1) return;
  ASSERT_EQ(prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL), 0);
}

bool has_4_kib_pages() { return getpagesize() == 4096; }

struct Embedded {
  explicit Embedded(const thunkery::Options& options = {.use_environment = false})
      : heap{options} {}
  thunkery::Heap heap;
  thunkery::Mutator mutator{heap};
};

TEST(Host, ATinyHeapIsTiny) {
  if (!has_4_kib_pages()) GTEST_SKIP() << "the bound counts pages of 4 KiB";
  refuse_huge_pages_that_nobody_asked_for();
  const std::size_t before = resident_bytes();
  ASSERT_GT(before, 0U);
  auto [heap, mutator] = Embedded{};
  const thunkery::Root text{mutator, make_bytes(mutator, "hello")};
  collect(mutator);
  EXPECT_LT(resident_bytes(), before + (1U << 20U));
}

TEST(Host, GetsBackAllThatDestroyedHeapsHeld) {
  if (!has_4_kib_pages()) GTEST_SKIP() << "the bound counts pages of 4 KiB";
  refuse_huge_pages_that_nobody_asked_for();
  const std::size_t before = resident_bytes();
  {
    std::deque<Embedded> heaps(2000);
    for (auto& [heap, mutator] : heaps) {
      const thunkery::Root list{mutator, workloads::range(mutator, 1, 1000)};
      collect(mutator);
    }
  }
  EXPECT_LT(resident_bytes(), before + (16U << 20U));
  {
    auto [heap, mutator] = Embedded{};
    const thunkery::Root buffers{mutator, make_array(mutator, 512)};
    for (std::size_t i = 0; i < buffers->size(); ++i) {
      const thunkery::Value buffer = thunkery::make_raw_array<char>(mutator, 1U << 20U);
      store(mutator, buffers, i, buffer);
    }
    collect(mutator);
  }
  EXPECT_LT(resident_bytes(), before + (16U << 20U));
}

TEST(Host, MakingOneTableOverAndOverTakesNoMemory) {
  const thunkery::TableSpec spec{.name = "Pair", .layout = thunkery::Bitmap{{true, false, true}}};
  const thunkery::Info first = make_table(spec);
  const std::size_t before = resident_bytes();
  for (int i = 0; i < 500'000; ++i) make_table(spec);
  EXPECT_LT(resident_bytes(), before + (4U << 20U));
  EXPECT_EQ(make_table(spec), first);
}

TEST(Host, GetsMemoryBackEvenWhenEveryChunkHasASurvivor) {
  const std::size_t before = resident_bytes();
  auto [heap, mutator] = Embedded{};
  const thunkery::Root buffers{mutator, make_array(mutator, 2000)};
  for (std::size_t i = 0; i < buffers->size(); ++i) {
    const thunkery::Value buffer = thunkery::make_raw_array<char>(mutator, 130'000);
    store(mutator, buffers, i, buffer);
  }
  ASSERT_GT(resident_bytes(), before + (240U << 20U));
  for (std::size_t i = 0; i < buffers->size(); i += 16) fill(mutator, buffers, i, 15, {});
  collect(mutator);
  EXPECT_LT(resident_bytes(), before + 3 * heap.statistics().live_bytes + (32U << 20U));
}

TEST(Host, GetsAGibibyteBackOnceItIsDropped) {
  const std::size_t before = resident_bytes();
  Embedded runtime;
  if (runtime.heap.statistics().max_footprint_bytes < (1400U << 20U))
    GTEST_SKIP() << "this machine, its cgroup or its ulimit allows too little memory";
  const workloads::List list = workloads::range(runtime.mutator, 1, (1 << 30) / 24);
  ASSERT_EQ(list->head, 1);
  ASSERT_GT(resident_bytes(), before + (1000U << 20U));
  collect(runtime.mutator);
  EXPECT_LT(resident_bytes(), before + (48U << 20U));
}

TEST(Host, GetsAllThatIsFreeBackOnRequestWithOrWithoutHugePages) {
  for (const unsigned long disables_them : {0UL, 1UL}) {
    ASSERT_EQ(prctl(PR_SET_THP_DISABLE, disables_them, 0UL, 0UL, 0UL), 0);
    const std::size_t before = resident_bytes();
    auto [heap, mutator] = Embedded{};
    EXPECT_EQ(workloads::queue(mutator, 1'000'000), 498630156);
    const thunkery::Root kept{mutator, workloads::range(mutator, 1, (8 << 20) / 24)};
    for (workloads::List list = workloads::range(mutator, 1, 1'000'000); list; list = list->tail)
      identity(mutator, list);
    ASSERT_GT(resident_bytes(), before + (100U << 20U));
    collect(mutator, thunkery::Collection::shrinking);
    EXPECT_LT(resident_bytes(), before + (14U << 20U));
  }
}

TEST(Host, HoldsNoMoreThanTheLimitWhenSideTablesFillIt) {
  const std::size_t before = resident_bytes();
  auto [heap, mutator] = Embedded{{.max_heap = 64 << 20, .use_environment = false}};
  std::size_t most = 0;
  for (const bool wants_identities : {false, true, false, true}) {
    workloads::List list;
    EXPECT_THROW(
        while (true) {
          list = make<workloads::Cons>(keeping(mutator, list), 1, list);
          if (wants_identities) identity(mutator, list);
        },
        thunkery::HeapExhausted);
    most = std::max(most, resident_bytes());
    collect(mutator, thunkery::Collection::minor);
  }
  EXPECT_LT(most, before + (68U << 20U));
}

TEST(Host, KeepsNoMemoryForTheIdentitiesOfDeadClosures) {
  const std::size_t before = resident_bytes();
  Embedded runtime;
  for (int i = 0; i < 3'000'000; ++i)
    identity(runtime.mutator, workloads::range(runtime.mutator, 1, 1));
  EXPECT_LT(resident_bytes(), before + (20U << 20U));
}

TEST(Host, CanHaveAThousandHeapsAtOnce) {
  refuse_huge_pages_that_nobody_asked_for();
  const std::size_t before = resident_bytes();
  std::deque<thunkery::Heap> heaps;
  std::deque<thunkery::Handle<workloads::List>> lists;
  for (int i = 1; i <= 1000; ++i) {
    thunkery::Mutator mutator{heaps.emplace_back(thunkery::Options{.use_environment = false})};
    lists.emplace_back(heaps.back(), workloads::range(mutator, 1, i));
    collect(mutator);
  }
  int length = 0;
  for (const auto& list : lists) {
    ++length;
    EXPECT_EQ(workloads::sum(list), length * (length + 1) / 2);
  }
  if (!has_4_kib_pages()) GTEST_SKIP() << "the bound counts pages of 4 KiB";
  EXPECT_LT(resident_bytes(), before + (200U << 20U));
}

TEST(Host, IsLeftAsItWasByAHundredThousandHeaps) {
  refuse_huge_pages_that_nobody_asked_for();
  const auto churn = [](int count) {
    for (int i = 0; i < count; ++i) {
      Embedded runtime{{.workers = 2, .use_environment = false}};
      const thunkery::Root list{runtime.mutator, workloads::range(runtime.mutator, 1, 10)};
      if (i % 100 == 0) collect(runtime.mutator);
    }
  };
  churn(1000);
  const auto [bytes_before, mappings_before, threads_before] =
      std::tuple{resident_bytes(), mapping_count(), thread_count()};
  churn(100'000);
  EXPECT_LE(resident_bytes(), bytes_before + (256U << 10U));
  EXPECT_LE(mapping_count(), mappings_before);
  EXPECT_EQ(thread_count(), threads_before);
}

/// A new thread's stack is otherwise as large as `ulimit -s`.
void give_new_threads_the_usual_stack() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, 8U << 20U), 0);
  ASSERT_EQ(pthread_setattr_default_np(&attributes), 0);
  pthread_attr_destroy(&attributes);
}

void expect_room_beside_a_full_heap(int resource, const char* command) {
  give_new_threads_the_usual_stack();
  const rlimit limit{256U << 20U, 256U << 20U};
  ASSERT_EQ(setrlimit(resource, &limit), 0);
  Embedded runtime;
  thunkery::Root<workloads::List> list{runtime.mutator, {}};
  try {
    while (true) list = make<workloads::Cons>(runtime.mutator, 1, list.get());
  } catch (const thunkery::HeapExhausted& error) {
    EXPECT_NE(std::string{error.what()}.find(command), std::string::npos) << error.what();
  }
  EXPECT_GT(workloads::sum(list) * 24, 64 << 20);
  std::vector<char> buffer;
  std::thread{[&] { buffer.resize(8U << 20U); }}.join();
  EXPECT_EQ(buffer.size(), 8U << 20U);
}

TEST(Host, CanStillStartAThreadAndAllocateWhenAHeapIsFullUnderUlimit) {
  expect_room_beside_a_full_heap(RLIMIT_AS, "ulimit -v");
}

TEST(Host, CanDoSoUnderALimitOnDataToo) {
  expect_room_beside_a_full_heap(RLIMIT_DATA, "ulimit -d");
}

TEST(Host, IsNotAbortedByGmpWhenMallocHasNoRoom) {
  auto [heap, mutator] = Embedded{};
  const thunkery::Root large{mutator,
                             thunkery::big::parse(mutator, std::string(8U << 20U, 'f'), 16)};
  // The heap then has room for the product.
  thunkery::make_raw_array<char>(mutator, 20U << 20U);
  collect(mutator);
  const rlimit limit{1, 1};
  ASSERT_EQ(setrlimit(RLIMIT_DATA, &limit), 0);
  try {
    thunkery::big::multiply(mutator, large, large);
    ADD_FAILURE() << "malloc found room";
  } catch (const thunkery::HeapExhausted& error) {
    EXPECT_NE(std::string_view{error.what()}.find("GMP"), std::string::npos) << error.what();
  }
}

TEST(Host, KeepsItsOwnAllocator) {
  ASSERT_NE(library_of("mi_malloc").find("mimalloc"), std::string::npos);
  for (const char* symbol : {"malloc", "free", "posix_memalign", "_ZdlPv"}) {
    ASSERT_NE(library_of(symbol), "") << symbol;
    EXPECT_EQ(library_of(symbol).find("mimalloc"), std::string::npos) << symbol;
  }
}

TEST(Host, KeepsItsOwnExceptionHandling) {
#ifdef THUNKERY_LIBUNWIND
  ASSERT_NE(library_of("unw_backtrace").find("libunwind"), std::string::npos);
#endif
  for (const char* symbol : {"_Unwind_RaiseException", "_Unwind_Resume"}) {
    EXPECT_NE(library_of(symbol).find("libgcc_s"), std::string::npos) << symbol;
  }
}

}  // namespace
